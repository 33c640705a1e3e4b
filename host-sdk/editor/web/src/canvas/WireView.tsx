import { BaseEdge, type Edge, type EdgeProps, type XYPosition } from "@xyflow/react";
import type { Link } from "./cards";
import { NODE_WIDTH } from "./layout";

export type WireEdge = Edge<{ link: Link; lanes: XYPosition[] }>;

function curve(from: XYPosition, to: XYPosition): string {
  const pull = Math.max(Math.abs(to.x - from.x) / 2, 28);
  return `C${from.x + pull},${from.y} ${to.x - pull},${to.y} ${to.x},${to.y}`;
}

/** Curves between columns, and runs straight through the gaps within them. */
export function WireView({ sourceX, sourceY, targetX, targetY, data }: EdgeProps<WireEdge>) {
  let at = { x: sourceX, y: sourceY };
  let path = `M${at.x},${at.y}`;
  for (const { x, y } of data?.lanes ?? []) {
    path += `${curve(at, { x: x - NODE_WIDTH / 2, y })}h${NODE_WIDTH}`;
    at = { x: x + NODE_WIDTH / 2, y };
  }
  return <BaseEdge path={path + curve(at, { x: targetX, y: targetY })} />;
}
