// What a node has done so far, folded from its events.
import { isRecord, type Path, readPointer, valueAt } from "../api/json";
import type { FunctionError, NodeEvent, NodeReport, Patch, Step, Usage } from "../api/types";

export const STEPS_KEPT = 500;

export interface Progress {
  status: NodeReport["status"] | "running";
  /** Its own run, and those of its items, tools and inner nodes. */
  openRuns: number;
  startedAt: number;
  seconds?: number;
  partial?: unknown;
  text: string;
  steps: Step[];
  usage?: Usage;
  report?: NodeReport;
}

export const newProgress = (): Progress => ({
  status: "running",
  openRuns: 0,
  startedAt: performance.now(),
  text: "",
  steps: [],
});

/** The node on the canvas that an event's path, such as "each/3/inner", belongs to. */
export const ownerOf = (path: string) => path.split(/[/[]/)[0] ?? "";

function withValue(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const child = withValue(valueAt(root, [key]), rest, value);
  if (Array.isArray(root)) return root.toSpliced(Number(key), 1, child);
  return { ...(isRecord(root) ? root : {}), [key]: child };
}

function applyPatch(partial: unknown, patch: Patch): unknown {
  if (patch.op === "reset") return undefined;
  const path = readPointer(patch.path);
  const value =
    patch.op === "append" ? String(valueAt(partial, path)) + String(patch.value) : patch.value;
  return withValue(partial, path, value);
}

export function advance(node: Progress, event: NodeEvent): Progress {
  const isOwn = event.node === ownerOf(event.node);
  switch (event.event) {
    case "node_start":
      return { ...node, status: "running", openRuns: node.openRuns + 1 };
    case "node_end": {
      const openRuns = node.openRuns - 1;
      if (openRuns) return { ...node, openRuns };
      const seconds = (performance.now() - node.startedAt) / 1000;
      return {
        ...node,
        openRuns,
        seconds,
        status: event.status,
        usage: isOwn ? event.usage : undefined,
      };
    }
    case "text_delta":
      return isOwn ? { ...node, text: node.text + event.text } : node;
    case "partial_output":
      return isOwn ? { ...node, partial: applyPatch(node.partial, event) } : node;
    default: {
      const steps = node.steps.length < STEPS_KEPT ? [...node.steps, event] : node.steps;
      return { ...node, steps, text: isOwn && event.event === "model_call" ? "" : node.text };
    }
  }
}

/** A port's value, or a field's: final once the node is reported, and provisional until then. */
export function portValue(node: Progress, [port, ...fields]: Path, isMain: boolean): unknown {
  // The report has a `status` of its own.
  if (node.report)
    return valueAt(node.report, [port === "status" ? "statusOutput" : (port ?? ""), ...fields]);
  if (!isMain || node.status === "error") return undefined;
  return valueAt(node.partial ?? (node.text || undefined), fields);
}

/** A node's error, or under forEach those of its items. */
export const errorsOf = (report?: NodeReport): { error: FunctionError; item?: number }[] =>
  Array.isArray(report?.error)
    ? report.error.flatMap((error, item) => (error ? [{ error, item }] : []))
    : report?.error
      ? [{ error: report.error }]
      : [];

/** From a report's `usage` port, which under forEach is a list. */
export function totalUsage(port: unknown): Usage | undefined {
  const parts = [port].flat().filter((part): part is Usage => isRecord(part) && "calls" in part);
  if (!parts.length) return undefined;
  const sum = (figure: keyof Usage) =>
    parts.reduce((total, part) => total + (part[figure] ?? 0), 0);
  return {
    calls: sum("calls"),
    promptTokens: sum("promptTokens"),
    completionTokens: sum("completionTokens"),
    totalTokens: sum("totalTokens"),
    cost: parts.some((part) => part.cost !== undefined) ? sum("cost") : undefined,
  };
}
