// The text being edited, its history, and what the server makes of it.
import type { Document } from "yaml";
import { create } from "zustand";
import { api } from "../api/client";
import type { Catalog, Check } from "../api/types";
import { applyChange, type Change, parse, readValue } from "../pipeline/text";
import { complain } from "./notice";

const HISTORY_LENGTH = 200;
const TYPING_PAUSE_MS = 1000;

interface Draft {
  catalog: Catalog;
  path: string;
  text: string;
  doc: Document;
  /** The text's value; undefined while it does not parse. */
  pipeline: unknown;
  check: Check;
  past: string[];
  future: string[];
  typing?: { field: string; at: number };
  /** The last edit took this field out of the text `before`. */
  emptied?: { field: string; before: string };
}

const UNCHECKED: Check = { faults: [], inputs: [], nodes: {} };

export const useDraft = create<Draft>(() => ({
  catalog: { nodes: [], provider: {} },
  path: "",
  text: "",
  doc: parse(""),
  pipeline: {},
  check: UNCHECKED,
  past: [],
  future: [],
}));

async function refreshCheck(path: string, text: string) {
  const check = await api.check(path, text);
  const now = useDraft.getState();
  if (now.path === path && now.text === text) useDraft.setState({ check });
}

function show(text: string, rest: Partial<Draft>) {
  const doc = parse(text);
  useDraft.setState({
    text,
    doc,
    pipeline: readValue(doc),
    typing: undefined,
    emptied: undefined,
    ...rest,
  });
  refreshCheck(useDraft.getState().path, text).catch(complain("Could not check the pipeline"));
}

export const startDraft = (path: string, text: string, check: Check) =>
  show(text, { path, check, past: [], future: [] });

/** Changes to the same `field` in quick succession are undone together. */
export function setText(text: string, field?: string) {
  const { text: old, past, typing } = useDraft.getState();
  if (text === old) return;
  const at = Date.now();
  const continues = typing && typing.field === field && at - typing.at < TYPING_PAUSE_MS;
  show(text, {
    past: continues ? past : [...past, old].slice(-HISTORY_LENGTH),
    future: [],
    typing: field ? { field, at } : undefined,
  });
}

/** A field that is emptied and then filled in again keeps its place and its comments. */
export function edit(change: Change, field?: string, empties = false) {
  const { path, text, emptied } = useDraft.getState();
  const before = emptied && emptied.field === field ? emptied.before : text;
  try {
    setText(applyChange(path, before, change), field);
    if (field && empties) useDraft.setState({ emptied: { field, before } });
  } catch (error) {
    complain("That change was not made")(error);
  }
}

export function undo() {
  const { text, past, future } = useDraft.getState();
  const previous = past.at(-1);
  if (previous !== undefined)
    show(previous, { past: past.slice(0, -1), future: [text, ...future] });
}

export function redo() {
  const { text, past, future } = useDraft.getState();
  const [next, ...later] = future;
  if (next !== undefined) show(next, { past: [...past, text], future: later });
}
