// What the canvas shows, worked out from the pipeline and the server's check of it.
import { entriesAt, keysAt, type Path, samePath, startsWith, stringAt, valueAt } from "../api/json";
import type { Catalog, Check, NodeType, Port } from "../api/types";
import { describeCondition } from "../pipeline/conditions";
import { typeAt } from "../pipeline/entries";
import { findWires, NEW_OUTPUT, type Wire } from "../pipeline/wires";

/** A row with a handle. An input's path is into the file; an output's is a reference. */
export interface Socket {
  path: Path;
  name: string;
  type: string;
  depth: number;
  isMain?: boolean;
  isMissing?: boolean;
}

export type Card = {
  /** Also its id: ["inputs"], ["outputs"] or ["nodes", id]. */
  path: Path;
  title: string;
  uses: string;
  inputs: Socket[];
  outputs: Socket[];
  tools: string[];
  /** How many ports are folded away; undefined once all are shown. */
  folded?: number;
};

/** The wires between two handles. */
export interface Link {
  source: Path;
  sourceHandle: Path;
  target: Path;
  targetHandle: Path;
  type: string;
  wires: Wire[];
}

export const keyOf = (path: Path) => encodeURIComponent(JSON.stringify(path));
export const pathOf = (key: string) => JSON.parse(decodeURIComponent(key)) as Path;

const socketsOf = (ports: Port[], under: Path, depth: number, isMain?: boolean): Socket[] =>
  ports.flatMap(({ name, type, fields }) => [
    { path: [...under, name], name, type, depth, isMain },
    ...socketsOf(fields, [...under, name], depth + 1, isMain),
  ]);

function offeredTools(pipeline: unknown, path: Path, type?: NodeType): string[] {
  const port = type?.inputs.find(({ flags }) => flags.includes("tools"));
  const named = port && valueAt(pipeline, [...path, "with", port.name]);
  if (Array.isArray(named)) return named.map(String);
  if (!type || !port) return [];
  const hooks = type.inputs
    .filter(({ flags }) => flags.includes("hook"))
    .map(({ name }) => stringAt(pipeline, [...path, "with", name]));
  return [
    ...keysAt(pipeline, ["tools"]).filter((name) => !hooks.includes(name)),
    ...keysAt(pipeline, ["mcpServers"]).map((name) => `${name}__*`),
  ];
}

interface Scene {
  pipeline: unknown;
  catalog: Catalog;
  check: Check;
  /** Wires by the id of the node at that end. */
  into: Map<unknown, Wire[]>;
  outOf: Map<unknown, Wire[]>;
}

function nodeCard(
  { pipeline, catalog, check, into, outOf }: Scene,
  id: string,
  unfolded: boolean,
): Card {
  const path = ["nodes", id];
  const type = typeAt(catalog, pipeline, path);
  const checked = Object.hasOwn(check.nodes, id) ? check.nodes[id] : undefined;
  const unchecked = (ports: { name: string }[] = []) =>
    ports.map(({ name }) => ({ name, type: "", fields: [] }));
  const isFed = (socket: Socket) => into.get(id)?.some((wire) => samePath(wire.to, socket.path));
  const isRead = (socket: Socket) =>
    outOf.get(id)?.some((wire) => startsWith(wire.from, socket.path));

  const inputs = (checked?.inputs ?? unchecked(type?.inputs)).map((port, index) => {
    const at = [...path, "with", port.name];
    const required = type?.inputs[index]?.required ?? true;
    const isMissing = type && required && valueAt(pipeline, at) === undefined;
    return { ...port, path: at, depth: 0, isMissing, isMain: required || index === 0 };
  });
  const conditions = entriesAt(pipeline, [...path, "when"]).map((line) =>
    describeCondition(...line),
  );
  const controls = ["forEach", "when", "needs"]
    .map((name) => ({
      path: [...path, name],
      name: name === "when" ? `when ${conditions.join(", ")}` : name,
      type: name === "forEach" ? "[]any" : "",
      depth: 0,
    }))
    .filter((socket) => isFed(socket) || (unfolded && socket.name === "forEach"));
  const canFail = stringAt(pipeline, [...path, "onError"]) === "continue";
  const outputs = [
    ...(checked?.outputs ?? unchecked(type?.outputs)).flatMap((port, index) =>
      socketsOf([port], [id], 0, type?.outputs[index]?.flags.includes("main") ?? true),
    ),
    ...(canFail ? socketsOf([{ name: "error", type: "object", fields: [] }], [id], 0, true) : []),
  ];
  const shownInputs = inputs.filter((socket) => unfolded || socket.isMain || isFed(socket));
  const shownOutputs = outputs.filter((socket) => unfolded || socket.isMain || isRead(socket));
  return {
    path,
    title: id,
    uses: stringAt(pipeline, [...path, "uses"]),
    inputs: [...controls, ...shownInputs],
    outputs: shownOutputs,
    tools: offeredTools(pipeline, path, type),
    folded: unfolded
      ? undefined
      : inputs.length + outputs.length - shownInputs.length - shownOutputs.length,
  };
}

/** A wire starts at the deepest port on show along its path, or else at the card's head. */
function findLinks(cards: Card[], wires: Wire[]): Link[] {
  const links = new Map<string, Link>();
  const byKey = new Map(cards.map((card) => [keyOf(card.path), card]));
  for (const wire of wires) {
    const root = wire.from.slice(0, 1);
    const source = root[0] === "inputs" ? root : ["nodes", ...root];
    const target = wire.to.slice(0, wire.to[0] === "nodes" ? 2 : 1);
    const start = byKey.get(keyOf(source))?.outputs.findLast((s) => startsWith(wire.from, s.path));
    if (!byKey.get(keyOf(target))?.inputs.some((s) => samePath(s.path, wire.to))) continue;
    const sourceHandle = start?.path ?? root;
    const key = keyOf(sourceHandle) + keyOf(wire.to);
    const others = links.get(key)?.wires ?? [];
    const ends = { source, sourceHandle, target, targetHandle: wire.to };
    links.set(key, { ...ends, type: start?.type ?? "", wires: [...others, wire] });
  }
  return [...links.values()];
}

export function describe(
  pipeline: unknown,
  catalog: Catalog,
  check: Check,
  unfolded: ReadonlySet<string>,
): { cards: Card[]; links: Link[] } {
  const wires = findWires(pipeline);
  const into = Map.groupBy(wires, (wire) => wire.to[1]);
  const outOf = Map.groupBy(wires, (wire) => wire.from[0]);
  const scene = { pipeline, catalog, check, into, outOf };
  const ids = keysAt(pipeline, ["nodes"]);
  const bare = { uses: "", inputs: [], outputs: [], tools: [], folded: 0 };
  const results = [
    ...keysAt(pipeline, ["outputs"]).map((name) => ({ path: ["outputs", name], name })),
    { path: NEW_OUTPUT, name: "new output" },
  ].map((socket) => ({ ...socket, type: "", depth: 0 }));
  const cards = [
    { ...bare, path: ["inputs"], title: "Inputs", outputs: socketsOf(check.inputs, ["inputs"], 0) },
    ...ids.map((id) => nodeCard(scene, id, unfolded.has(id))),
    { ...bare, path: ["outputs"], title: "Outputs", inputs: results },
  ];
  return { cards, links: findLinks(cards, wires) };
}
