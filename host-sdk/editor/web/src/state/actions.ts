// Edits that also concern the selection, or need the server's word.
import { api } from "../api/client";
import { keysAt, type Path } from "../api/json";
import { copyEntry, newStep, removeEntry, renameEntry } from "../pipeline/entries";
import { newErrors } from "../pipeline/faults";
import { applyChange } from "../pipeline/text";
import { freshName, setAt } from "../pipeline/tree";
import { addWire } from "../pipeline/wires";
import { edit, setText, useDraft } from "./draft";
import { complain, notify } from "./notice";
import { select, useView } from "./view";

const freshIn = (section: string, base: string) =>
  freshName(base, keysAt(useDraft.getState().pipeline, [section]));

export function addEntry(section: string, base: string, value: object) {
  const entry = [section, freshIn(section, base)];
  edit((doc) => setAt(doc, entry, value));
  select(entry, "settings");
}

export function addNode(uses: string) {
  const word = (uses.split("/").at(-1) ?? "").replace(/\..*/, "").replace(/\W/g, "_");
  const base = /^[a-z]/i.test(word) && !/^(env|inputs|args|item)$/.test(word) ? word : "node";
  addEntry("nodes", base, newStep(useDraft.getState().catalog, uses));
}

export function rename(entry: Path, name: string) {
  const { catalog } = useDraft.getState();
  edit((doc) => renameEntry(doc, catalog, entry, name));
  select([...entry.slice(0, -1), name]);
}

export function removeSelected() {
  const { selection } = useView.getState();
  if (selection.length !== 2) return;
  edit((doc) => removeEntry(doc, selection));
  select([]);
}

export function duplicateSelected() {
  const [section, name] = useView.getState().selection.map(String);
  if (!section || !name) return;
  const copy = freshIn(section, name);
  edit((doc) => copyEntry(doc, [section, name], copy));
  select([section, copy]);
}

/** The wire is tried on a copy, so that the page and `tenon check` can never disagree. */
async function tryWire(from: Path, to: Path): Promise<void> {
  const { path, text } = useDraft.getState();
  const wired = applyChange(path, text, (doc) => addWire(doc, from, to));
  const [before, after] = await Promise.all([api.check(path, text), api.check(path, wired)]);
  const now = useDraft.getState();
  if (now.path !== path) return;
  if (now.text !== text) return tryWire(from, to);
  const caused = newErrors(before.faults, after.faults);
  // Filling one required input can bring to light that the node lacks another.
  const objection = caused.find((fault) => !/^\/nodes\/[^/]+(\/with)?$/.test(fault.path));
  notify(objection && { title: "That wire does not fit", detail: objection.message });
  if (!objection) setText(wired);
}

export const connect = (from: Path, to: Path) =>
  void tryWire(from, to).catch(complain("Could not add the wire"));

export const addProvider = () => addEntry("providers", "main", { type: "openai" });
