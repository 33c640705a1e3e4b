// Wires are not stored: each is a reference, or an entry of `needs`.
import type { Document } from "yaml";
import { entriesAt, keysAt, type Path, samePath, stringAt, valueAt } from "../api/json";
import {
  dropReferences,
  isOneReference,
  stringsIn,
  termsIn,
  termsOf,
  writeReference,
} from "./references";
import { readValue } from "./text";
import { freshName, removeAt, setAt } from "./tree";

export interface Wire {
  /** What is read, such as ["classify", "output", "priority"]. */
  from: Path;
  /** The input that it feeds, such as ["nodes", "page", "with", "body"]. */
  to: Path;
  /** Where exactly it is written. */
  at: Path;
  kind: "value" | "when" | "needs";
}

export const NEW_OUTPUT: Path = ["outputs"];

function* valueWires(pipeline: unknown, to: Path): Generator<Wire> {
  for (const [text, at] of stringsIn(valueAt(pipeline, to), to))
    for (const from of termsIn(text)) yield { from, to, at, kind: "value" };
}

function* nodeWires(pipeline: unknown, node: Path): Generator<Wire> {
  for (const port of keysAt(pipeline, [...node, "with"]))
    yield* valueWires(pipeline, [...node, "with", port]);
  yield* valueWires(pipeline, [...node, "forEach"]);
  const when = [...node, "when"];
  yield* valueWires(pipeline, when);
  for (const key of keysAt(pipeline, when))
    for (const from of termsOf(key)) yield { from, to: when, at: [...when, key], kind: "when" };
  const needs = [...node, "needs"];
  for (const [id, at] of stringsIn(valueAt(pipeline, needs), needs))
    yield { from: [id], to: needs, at, kind: "needs" };
}

export function findWires(pipeline: unknown): Wire[] {
  const nodes = keysAt(pipeline, ["nodes"]);
  const roots = new Set(["inputs", ...nodes]);
  return [
    ...nodes.flatMap((id) => [...nodeWires(pipeline, ["nodes", id])]),
    ...entriesAt(pipeline, ["outputs"]).flatMap(([name]) => [
      ...valueWires(pipeline, ["outputs", name]),
    ]),
  ].filter((wire) => roots.has(String(wire.from[0])));
}

/** Text that was typed into the input is kept, with the reference after it. */
export function addWire(doc: Document, from: Path, to: Path) {
  const pipeline = readValue(doc);
  const reference = writeReference(from);
  if (samePath(to, NEW_OUTPUT)) {
    const name = freshName(String(from.at(-1)), keysAt(pipeline, NEW_OUTPUT));
    return setAt(doc, [...to, name], reference);
  }
  const typed = stringAt(pipeline, to);
  const gap = /[\s/=]$/.test(typed) ? "" : " ";
  setAt(doc, to, typed && !isOneReference(typed) ? typed + gap + reference : reference);
}

export function removeWires(doc: Document, wires: readonly Wire[]) {
  // From the last, so that the indexes in a list stay true.
  for (const wire of wires.toReversed()) {
    const text = wire.kind === "value" ? stringAt(readValue(doc), wire.at) : "";
    const rest = dropReferences(text, wire.from);
    if (rest.trim()) setAt(doc, wire.at, rest);
    else removeAt(doc, wire.at);
  }
}
