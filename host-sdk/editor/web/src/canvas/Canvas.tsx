import {
  Background,
  ControlButton,
  Controls,
  Panel,
  ReactFlow,
  type FinalConnectionState,
} from "@xyflow/react";
import { Unlink, Scan } from "lucide-react";
import { type DragEvent, useState } from "react";
import { createPortal } from "react-dom";
import { removeWires } from "../pipeline/wires";
import { NODE_TYPE_FORMAT } from "../shell/Palette";
import { useShortcut } from "../shell/useShortcut";
import { addNode, connect } from "../state/actions";
import { edit } from "../state/draft";
import { select, useView } from "../state/view";
import { pathOf } from "./cards";
import { CardView } from "./CardView";
import { InputChooser, type LooseWire } from "./InputChooser";
import { MIN_ZOOM, useFraming } from "./useFraming";
import { useGraph } from "./useGraph";
import { WireView } from "./WireView";

const nodeTypes = { card: CardView };
const edgeTypes = { wire: WireView };

function dropNode(event: DragEvent) {
  const uses = event.dataTransfer.getData(NODE_TYPE_FORMAT);
  if (uses) addNode(uses);
}

function looseWireOf(event: Event, wire: FinalConnectionState): LooseWire | undefined {
  if (wire.isValid || wire.fromHandle?.type !== "source" || !(event instanceof MouseEvent)) return;
  const card = event.target instanceof Element && event.target.closest(".react-flow__node");
  const id = card && card.getAttribute("data-id");
  if (!id || id === wire.fromNode?.id) return;
  const [section, node] = pathOf(id);
  const from = pathOf(wire.fromHandle.id ?? "");
  const at = { x: event.clientX, y: event.clientY };
  return section === "nodes" ? { from, node: String(node), at } : undefined;
}

export function Canvas() {
  const { boxes, tidy, ...graph } = useGraph();
  const theme = useView((view) => view.theme);
  const { takeOver, showAll } = useFraming(boxes);
  const [looseWire, setLooseWire] = useState<LooseWire>();

  const picked = graph.edges.find((edge) => edge.selected)?.data?.link;
  const unwire = () => picked && edit((doc) => removeWires(doc, picked.wires));
  useShortcut(["Delete", "Backspace"], unwire);

  return (
    <ReactFlow
      {...graph}
      nodeTypes={nodeTypes}
      edgeTypes={edgeTypes}
      colorMode={theme}
      minZoom={MIN_ZOOM}
      connectionRadius={24}
      deleteKeyCode={null}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      panActivationKeyCode={null}
      onPaneClick={() => select([])}
      onConnect={({ sourceHandle, targetHandle }) =>
        sourceHandle && targetHandle && connect(pathOf(sourceHandle), pathOf(targetHandle))
      }
      onConnectEnd={(event, wire) => setLooseWire(looseWireOf(event, wire))}
      onMove={(event) => event && takeOver()}
      onDragOver={(event) => event.preventDefault()}
      onDrop={dropNode}
    >
      <Background gap={20} size={1.4} />
      <Controls
        showInteractive={false}
        showFitView={false}
        onZoomIn={takeOver}
        onZoomOut={takeOver}
        orientation="horizontal"
      >
        <ControlButton
          title="Tidy up and show all"
          aria-label="Tidy up and show all"
          onClick={() => {
            tidy();
            showAll();
          }}
        >
          <Scan />
        </ControlButton>
      </Controls>
      {graph.nodes.length === 2 && (
        <Panel position="top-center" className="canvas-hint">
          Pick a node on the left, then drag from port to port to wire it.
        </Panel>
      )}
      {picked && (
        <Panel position="top-center">
          <button className="button" onClick={unwire}>
            <Unlink size={14} /> Remove wire
          </button>
        </Panel>
      )}
      {looseWire &&
        createPortal(
          <InputChooser wire={looseWire} close={() => setLooseWire(undefined)} />,
          document.body,
        )}
    </ReactFlow>
  );
}
