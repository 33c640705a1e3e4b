import { getViewportForBounds, type Rect, useReactFlow, useStore } from "@xyflow/react";
import { useEffect, useRef } from "react";

export const MIN_ZOOM = 0.1;

/** Keeps the whole pipeline in view until the user takes over by panning or zooming. */
export function useFraming(boxes: ReadonlyMap<string, Rect>) {
  const { setViewport } = useReactFlow();
  const width = useStore((flow) => flow.width);
  const height = useStore((flow) => flow.height);
  const isManual = useRef(false);

  const right = Math.max(...[...boxes.values()].map((box) => box.x + box.width));
  const bottom = Math.max(...[...boxes.values()].map((box) => box.y + box.height));
  const bounds = { x: 0, y: 0, width: right, height: bottom };
  const { x, y, zoom } = getViewportForBounds(bounds, width, height, MIN_ZOOM, 1, "28px");

  // A new card may be placed anywhere.
  useEffect(() => void (isManual.current = false), [boxes.size]);
  useEffect(() => {
    if (!isManual.current) void setViewport({ x, y, zoom });
  }, [x, y, zoom, boxes.size, setViewport]);

  return {
    takeOver: () => void (isManual.current = true),
    showAll: () => {
      isManual.current = false;
      void setViewport({ x, y, zoom });
    },
  };
}
