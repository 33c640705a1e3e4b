// Cards and links as React Flow's nodes and edges, with what the user has moved or picked.
import type { Dimensions, EdgeChange, NodeChange, XYPosition } from "@xyflow/react";
import { useCallback, useMemo, useState } from "react";
import { samePath } from "../api/json";
import { writeTerm } from "../pipeline/references";
import { useDraft } from "../state/draft";
import { select, useView } from "../state/view";
import { toneOf } from "../ui/TypeChip";
import { describe, keyOf, pathOf } from "./cards";
import type { CardNode } from "./CardView";
import { arrange, laneKey, planOf } from "./layout";
import type { WireEdge } from "./WireView";

/** Between wires that run side by side. */
const WIRE_GAP = 7;

export function useGraph() {
  const { pipeline, catalog, check } = useDraft();
  const selection = useView((view) => view.selection);
  const [unfolded, setUnfolded] = useState<ReadonlySet<string>>(new Set());
  const [moved, setMoved] = useState<Record<string, XYPosition>>({});
  const [sizes, setSizes] = useState<Record<string, Dimensions | undefined>>({});
  const [pickedEdge, pickEdge] = useState<string>();

  const { cards, links } = useMemo(
    () => describe(pipeline, catalog, check, unfolded),
    [pipeline, catalog, check, unfolded],
  );
  const plan = planOf(cards, links);
  const { boxes, lanes } = useMemo(() => arrange(plan), [plan]);

  const toggleFold = useCallback(
    (id: string) =>
      setUnfolded((old) => new Set(old.has(id) ? [...old].filter((o) => o !== id) : [...old, id])),
    [],
  );

  const nodes = cards.map((card): CardNode => {
    const id = keyOf(card.path);
    const { x = 0, y = 0, width } = boxes.get(id) ?? {};
    return {
      id,
      type: "card",
      data: { card, toggleFold },
      position: moved[id] ?? { x, y },
      width,
      measured: sizes[id],
      selected: samePath(card.path, selection),
      ariaLabel: `${card.title} card`,
    };
  });

  const byLane = Map.groupBy(links, (link) => laneKey(keyOf(link.source), keyOf(link.target)));
  const edges = links.map((link): WireEdge => {
    const [source, target] = [keyOf(link.source), keyOf(link.target)];
    const [sourceHandle, targetHandle] = [keyOf(link.sourceHandle), keyOf(link.targetHandle)];
    const id = sourceHandle + targetHandle;
    const lane = laneKey(source, target);
    const sharers = byLane.get(lane) ?? [];
    const shift = (sharers.indexOf(link) - (sharers.length - 1) / 2) * WIRE_GAP;
    const gaps = moved[source] || moved[target] ? [] : (lanes.get(lane) ?? []);
    return {
      ...{ id, source, target, sourceHandle, targetHandle },
      type: "wire",
      data: { link, lanes: gaps.map(({ x, y }) => ({ x, y: y + shift })) },
      className: `tone-${toneOf(link.type)} wire-${link.wires[0]?.kind ?? ""}`,
      selected: id === pickedEdge && !selection.length,
      ariaLabel: `Wire from ${writeTerm(link.sourceHandle)} to ${writeTerm(link.targetHandle)}`,
    };
  });

  function onNodesChange(changes: NodeChange<CardNode>[]) {
    const resized = changes.flatMap((change) =>
      change.type === "dimensions" ? [[change.id, change.dimensions] as const] : [],
    );
    if (resized.length) setSizes((old) => ({ ...old, ...Object.fromEntries(resized) }));
    for (const change of changes) {
      if (change.type === "select" && change.selected) select(pathOf(change.id));
      const position = change.type === "position" && change.position;
      if (position) setMoved((old) => ({ ...old, [change.id]: position }));
    }
  }

  function onEdgesChange(changes: EdgeChange<WireEdge>[]) {
    for (const change of changes) {
      if (change.type !== "select") continue;
      pickEdge((old) => (change.selected ? change.id : old === change.id ? undefined : old));
      if (change.selected) select([]);
    }
  }

  return { nodes, edges, boxes, onNodesChange, onEdgesChange, tidy: () => setMoved({}) };
}
