import { Handle, Position } from "@xyflow/react";
import { inline } from "../api/json";
import { toneOf, TypeChip } from "../ui/TypeChip";
import { keyOf, type Socket } from "./cards";

const PREVIEW_LENGTH = 80;

interface Props {
  socket: Socket;
  side: "in" | "out";
  /** From a run. It takes the type's place. */
  value?: unknown;
}

export function SocketRow({ socket, side, value }: Props) {
  const isPlaceholder = socket.path.length === 1;
  return (
    <div
      className={`socket ${side} tone-${toneOf(socket.type)}`}
      data-port={socket.path.join(".")}
      data-missing={socket.isMissing || undefined}
      data-placeholder={isPlaceholder || undefined}
      style={{ paddingLeft: 14 + socket.depth * 12 }}
    >
      <span className="socket-name">{socket.name}</span>
      {value === undefined ? (
        <TypeChip type={socket.type} />
      ) : (
        <span className="socket-value">{inline(value).slice(0, PREVIEW_LENGTH)}</span>
      )}
      <Handle
        id={keyOf(socket.path)}
        type={side === "in" ? "target" : "source"}
        position={side === "in" ? Position.Left : Position.Right}
      />
    </div>
  );
}
