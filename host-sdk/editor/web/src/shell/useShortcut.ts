import { useEffect, useEffectEvent } from "react";

/**
 * Calls `act` on any of the keys, written as "Delete" or "Ctrl+Shift+z"; Ctrl means Command too.
 * A key without Ctrl is left to the box in which it is typed.
 */
export function useShortcut(keys: readonly string[], act: () => unknown) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const hasCtrl = event.ctrlKey || event.metaKey;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const pressed = hasCtrl ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${key}` : key;
    const target = event.target instanceof Element ? event.target : null;
    const isTyping = !hasCtrl && target?.closest("input, textarea, select, .inspector");
    // What is typed there is no part of the pipeline, so it has the browser's own Undo.
    const isOwnUndo = /^[zy]$/.test(key) && target?.closest(".run-panel, .search, .menu");
    if (!keys.includes(pressed) || isTyping || isOwnUndo) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    const listen = (event: KeyboardEvent) => onKeyDown(event);
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}
