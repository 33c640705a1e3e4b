// Positions are worked out and never stored, so a pipeline's file holds nothing for the editor.
import { Graph, layout } from "@dagrejs/dagre";
import type { Rect, XYPosition } from "@xyflow/react";
import { type Card, keyOf, type Link } from "./cards";

/** These follow styles/canvas.css. */
export const NODE_WIDTH = 248;
const TERMINAL_WIDTH = 184;
const HEAD = 62;
const ROW = 26;

export interface Layout {
  boxes: ReadonlyMap<string, Rect>;
  /** For two cards, the middles of the gaps that their wires pass through in the columns between. */
  lanes: ReadonlyMap<string, XYPosition[]>;
}

export const laneKey = (source: string, target: string) => `${source} ${target}`;

function sizeOf(card: Card) {
  const rows = card.inputs.length + card.outputs.length + Math.ceil(card.tools.length / 2) + 1;
  return { width: card.path.length > 1 ? NODE_WIDTH : TERMINAL_WIDTH, height: HEAD + rows * ROW };
}

interface Plan {
  sizes: [id: string, { width: number; height: number }][];
  edges: [source: string, target: string][];
}

/** All that the layout depends on, as text, so that typing in a form does not lay it out again. */
export const planOf = (cards: Card[], links: Link[]) =>
  JSON.stringify({
    sizes: cards.map((card) => [keyOf(card.path), sizeOf(card)]),
    edges: links.map((link) => [keyOf(link.source), keyOf(link.target)]),
  } satisfies Plan);

export function arrange(plan: string): Layout {
  const { sizes, edges } = JSON.parse(plan) as Plan;
  const graph = new Graph().setGraph({ rankdir: "LR", ranksep: 72, nodesep: 56, edgesep: 36 });
  const [inputs, outputs] = [keyOf(["inputs"]), keyOf(["outputs"])];
  for (const [id, size] of sizes) graph.setNode(id, size);
  // Where it has the choice, dagre stacks cards from the bottom up.
  for (const [source, target] of edges.toReversed()) graph.setEdge(source, target, { weight: 4 });

  // Unseen edges keep Inputs first and Outputs last.
  const ids = sizes
    .slice(1, -1)
    .map(([id]) => id)
    .reverse();
  for (const id of ids) {
    if (!graph.inEdges(id)?.length) graph.setEdge(inputs, id, {});
    if (!graph.outEdges(id)?.length) graph.setEdge(id, outputs, {});
  }
  if (!ids.length) graph.setEdge(inputs, outputs, { minlen: 4 });
  layout(graph);

  const boxOf = (id: string): Rect => {
    const { x, y, width, height } = graph.node(id) as Rect;
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  // An edge has a point at each end, in each gutter and in each column that it crosses.
  const crossings = (points: XYPosition[]) => points.slice(1, -1).filter((_, i) => i % 2 === 1);
  return {
    boxes: new Map(graph.nodes().map((id) => [id, boxOf(id)])),
    lanes: new Map(
      graph.edges().map((edge) => {
        const { points } = graph.edge(edge) as { points: XYPosition[] };
        return [laneKey(edge.v, edge.w), crossings(points)];
      }),
    ),
  };
}
