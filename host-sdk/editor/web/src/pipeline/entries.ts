// Adding, renaming and removing the named entries of a pipeline, and all that refers to them.
import { type Document, isNode } from "yaml";
import { keysAt, type Path, samePath, stringAt, valueAt } from "../api/json";
import type { Catalog, NodeType } from "../api/types";
import { isOneReference, moveReferences, moveTerms, stringsIn } from "./references";
import { readValue } from "./text";
import { copyOf, removeAt, renameKey, setAt } from "./tree";
import { findWires, removeWires, type Wire } from "./wires";

export const typeAt = (catalog: Catalog, pipeline: unknown, step: Path): NodeType | undefined =>
  catalog.nodes.find((type) => type.name === stringAt(pipeline, [...step, "uses"]));

/** A node that can stream starts out streaming, so that its answer fills in as it runs. */
export function newStep(catalog: Catalog, uses: string): object {
  const type = catalog.nodes.find(({ name }) => name === uses);
  const streams = type?.inputs.some((p) => p.name === "stream" && p.schema.type === "boolean");
  return streams ? { uses, with: { stream: true } } : { uses };
}

/** Rewrites the references within `scope` that start with `from`. */
export function moveAllReferences(doc: Document, from: Path, to: Path, scope: Path = []) {
  const pipeline = readValue(doc);
  for (const [text, at] of stringsIn(valueAt(pipeline, scope), scope)) {
    const moved = moveReferences(text, from, to);
    if (moved !== text) setAt(doc, at, moved);
  }
  for (const { kind, at } of scope.length ? [] : findWires(pipeline)) {
    const key = String(at.at(-1));
    if (kind === "when") renameKey(doc, at, moveTerms(key, from, to));
  }
}

const NAMED_BY: Record<string, string[]> = { providers: ["providers"], tools: ["tools", "hook"] };

/** The places that hold names of a section's entries. */
function placesNaming(catalog: Catalog, pipeline: unknown, section: string): Path[] {
  const steps = ["nodes", "tools"].flatMap((kind) =>
    keysAt(pipeline, [kind]).map((name) => [kind, name]),
  );
  if (section === "nodes") return steps.map((step) => [...step, "needs"]);
  return steps.flatMap((step) =>
    (typeAt(catalog, pipeline, step)?.inputs ?? [])
      .filter((port) => port.flags.some((flag) => NAMED_BY[section]?.includes(flag)))
      .map((port) => [...step, "with", port.name]),
  );
}

export function renameEntry(doc: Document, catalog: Catalog, entry: Path, name: string) {
  const [section = "", old = ""] = entry.map(String);
  if (section === "nodes") moveAllReferences(doc, [old], [name]);
  const pipeline = readValue(doc);
  for (const place of placesNaming(catalog, pipeline, section))
    for (const [text, at] of stringsIn(valueAt(pipeline, place), place))
      if (text === old) setAt(doc, at, name);
  renameKey(doc, entry, name);
}

/**
 * A condition, a text or a list that reads a removed node stays, as a fault. With the reference
 * taken out it would run, and mean something else: "rm -r ${dir.path}/tmp" is one.
 */
export function removeEntry(doc: Document, entry: Path) {
  const pipeline = readValue(doc);
  const isWhole = ({ kind, at, to }: Wire) =>
    kind === "needs" || (samePath(at, to) && isOneReference(stringAt(pipeline, at)));
  const wires = entry[0] === "nodes" ? findWires(pipeline) : [];
  removeWires(
    doc,
    wires.filter((wire) => wire.from[0] === entry[1] && isWhole(wire)),
  );
  removeAt(doc, entry);
}

export function copyEntry(doc: Document, entry: Path, name: string) {
  const node: unknown = doc.getIn(entry, true);
  if (isNode(node)) setAt(doc, [...entry.slice(0, -1), name], copyOf(node));
}
