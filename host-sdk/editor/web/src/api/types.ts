// The shapes in ../../../openapi.json.

export interface Schema {
  type?: string | string[];
  enum?: unknown[];
  default?: unknown;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface DeclaredPort {
  name: string;
  description: string;
  schema: Schema;
  required: boolean;
  flags: string[];
}

export interface NodeType {
  name: string;
  description: string;
  inputs: DeclaredPort[];
  outputs: DeclaredPort[];
}

export interface Catalog {
  nodes: NodeType[];
  provider: Schema;
}

export interface Port {
  name: string;
  type: string;
  fields: Port[];
}

export interface Fault {
  file: string;
  line: number;
  path: string;
  severity: "error" | "warning";
  message: string;
}

export interface Check {
  faults: Fault[];
  inputs: Port[];
  nodes: Record<string, { inputs: Port[]; outputs: Port[] }>;
}

export interface Usage {
  promptTokens: number;
  completionTokens: number;
  totalTokens: number;
  calls: number;
  cost?: number;
}

export interface Violation {
  path: string;
  message: string;
}

export interface FunctionError {
  code: string;
  message: string;
  node?: string;
  details?: { violations?: Violation[]; raw?: unknown };
}

export interface NodeReport {
  status: "success" | "error" | "skipped" | "waiting";
  /** Under forEach, a list with null for each item that succeeded. */
  error?: FunctionError | (FunctionError | null)[];
  [port: string]: unknown;
}

export interface Report {
  status: string;
  outputs: Record<string, unknown>;
  error?: FunctionError;
  usage: Usage;
  nodes: Record<string, NodeReport>;
}

export interface Approval {
  id: string;
  node: string;
  tool: string;
  arguments: unknown;
}

export type Patch = { op: "reset" } | { op: "add" | "append"; path: string; value: unknown };

/** What a node does on its way to an answer. */
export type Step = { node: string } & (
  | { event: "model_call"; provider: string; model: string; mode: string }
  | { event: "tool_call"; tool: string; step: number; arguments: unknown }
  | { event: "tool_result"; tool: string; step: number; result?: unknown; error?: string }
  | { event: "repair"; violations: Violation[] }
  | { event: "retry"; reason: string; wait: number }
);

export type NodeEvent =
  | Step
  | ({ node: string } & (
      | { event: "node_start" }
      | { event: "node_end"; status: "success" | "error"; usage?: Usage }
      | { event: "text_delta"; text: string }
      | ({ event: "partial_output" } & Patch)
    ));

export type RunEvent =
  | NodeEvent
  | { event: "run_start"; run: number }
  | { event: "servers_start" }
  | { event: "node_report"; node: string; report: NodeReport }
  | { event: "approval"; call: Approval }
  | { event: "run_end"; report: Report };
