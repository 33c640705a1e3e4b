import type { XYPosition } from "@xyflow/react";
import type { Path } from "../api/json";
import { connect } from "../state/actions";
import { useDraft } from "../state/draft";
import { TypeChip } from "../ui/TypeChip";

/** A wire that was let go over a node, and not on one of its ports. */
export interface LooseWire {
  from: Path;
  node: string;
  at: XYPosition;
}

/** Asks which of the node's inputs a loose wire should feed, the folded ones included. */
export function InputChooser({ wire, close }: { wire: LooseWire; close: () => void }) {
  const ports = useDraft((draft) => draft.check.nodes[wire.node]?.inputs) ?? [];
  const choices = [
    ...ports.map((port) => ({ ...port, path: ["with", port.name] })),
    { name: "forEach", type: "[]any", path: ["forEach"] },
  ];
  return (
    <div
      className="menu input-chooser"
      role="menu"
      style={{ left: wire.at.x, top: `min(${wire.at.y}px, 100vh - 330px)` }}
      onBlur={(event) => !event.currentTarget.contains(event.relatedTarget) && close()}
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      {choices.map(({ name, type, path }, i) => (
        <button
          key={name}
          className="list-item"
          role="menuitem"
          autoFocus={i === 0}
          onClick={() => {
            connect(wire.from, ["nodes", wire.node, ...path]);
            close();
          }}
        >
          {name} <TypeChip type={type} />
        </button>
      ))}
    </div>
  );
}
