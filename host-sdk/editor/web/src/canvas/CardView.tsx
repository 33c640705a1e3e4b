import { Handle, type Node, type NodeProps, Position, useUpdateNodeInternals } from "@xyflow/react";
import { ChevronDown, ChevronUp, CircleAlert } from "lucide-react";
import { memo, useEffect, useRef } from "react";
import { isRecord, valueAt } from "../api/json";
import { useFaults } from "../forms/hooks";
import { portValue } from "../run/progress";
import { StatusMark } from "../run/StatusMark";
import { counted } from "../run/words";
import { useRun } from "../state/run";
import { NodeIcon } from "../ui/NodeIcon";
import { CardFoot } from "./CardFoot";
import { type Card, keyOf, type Socket } from "./cards";
import { SocketRow } from "./SocketRow";
import { ToolChips } from "./ToolChips";

export type CardNode = Node<{ card: Card; toggleFold: (id: string) => void }>;

function CardBody({ id, data: { card, toggleFold } }: NodeProps<CardNode>) {
  const isNode = card.path[0] === "nodes";
  const progress = useRun((run) => (isNode ? run.nodes.get(card.title) : undefined));
  const inputs = useRun((run) => run.inputs);
  const outputs = useRun((run) => run.report?.outputs);
  const faults = useFaults(card.path);

  // React Flow finds the handles anew only when a card's size changes.
  const measureHandles = useUpdateNodeInternals();
  const rows = [...card.inputs, ...card.outputs].map((socket) => keyOf(socket.path)).join();
  const measured = useRef(rows);
  useEffect(() => {
    if (measured.current !== rows) measureHandles(id);
    measured.current = rows;
  }, [id, rows, measureHandles]);

  function valueOf({ path, isMain = false }: Socket, next?: Socket) {
    const value = progress
      ? portValue(progress, path.slice(1), isMain)
      : valueAt({ inputs, outputs }, path);
    const fieldsFollow = isRecord(value) && next && next.path.length > path.length;
    return fieldsFollow || path.length === 1 ? undefined : value;
  }

  return (
    <div
      className="card"
      data-card={card.title}
      data-status={progress?.status}
      data-provisional={progress && !progress.report}
    >
      <div className="card-head">
        <NodeIcon uses={isNode ? card.uses : String(card.path[0])} />
        <div className="card-title">
          <strong>{card.title}</strong>
          <span>{card.uses}</span>
        </div>
        {faults.length > 0 && (
          <span className="fault-mark" title={faults.map((fault) => fault.message).join("\n")}>
            <CircleAlert size={16} aria-label="Has problems" />
          </span>
        )}
        {progress && <StatusMark status={progress.status} />}
        <Handle
          id={keyOf(card.path.slice(-1))}
          className="unseen"
          type="source"
          position={Position.Right}
          isConnectable={false}
        />
      </div>
      <div className="sockets">
        {card.inputs.map((socket) => (
          <SocketRow
            key={keyOf(socket.path)}
            socket={socket}
            side="in"
            value={isNode ? undefined : valueOf(socket)}
          />
        ))}
      </div>
      <ToolChips tools={card.tools} steps={progress?.steps ?? []} />
      <div className="sockets">
        {card.outputs.map((socket, i) => (
          <SocketRow
            key={keyOf(socket.path)}
            socket={socket}
            side="out"
            value={valueOf(socket, card.outputs[i + 1])}
          />
        ))}
      </div>
      {card.path[0] === "inputs" && !card.outputs.length && (
        <p className="card-hint">Click to declare what a run takes.</p>
      )}
      {progress && <CardFoot progress={progress} />}
      {card.folded !== 0 && (
        <button className="fold nodrag" onClick={() => toggleFold(card.title)}>
          {card.folded ? counted(card.folded, "more port") : "fewer ports"}
          {card.folded ? <ChevronDown size={12} /> : <ChevronUp size={12} />}
        </button>
      )}
    </div>
  );
}

/** Each edit describes every card anew, and few of them differ. */
export const CardView = memo(CardBody, (a, b) => JSON.stringify(a.data) === JSON.stringify(b.data));
