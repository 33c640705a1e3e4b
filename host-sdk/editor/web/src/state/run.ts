// The current run, or the last one.
import { create } from "zustand";
import { api, Refusal } from "../api/client";
import type { Approval, NodeReport, Report, RunEvent } from "../api/types";
import { readInputs } from "../run/inputs";
import { advance, newProgress, ownerOf, type Progress, totalUsage } from "../run/progress";
import { useDraft } from "./draft";
import { complain, reasonOf } from "./notice";
import { select, useView } from "./view";

interface Run {
  /** Set while it is in flight. */
  connection?: AbortController;
  id?: number;
  awaitsServers?: boolean;
  nodes: ReadonlyMap<string, Progress>;
  approvals: Approval[];
  /** The inputs that it was started with. */
  inputs?: Record<string, unknown>;
  report?: Report;
  /** Why it did not start, or was lost. */
  problems: string[];
}

const NO_RUN: Run = { nodes: new Map(), approvals: [], problems: [] };

export const useRun = create<Run>(() => NO_RUN);

/** What was typed for each input, which lasts from run to run. */
export const useTypedInputs = create<{ typed: ReadonlyMap<string, string> }>(() => ({
  typed: new Map(),
}));

export function clearRun() {
  useRun.getState().connection?.abort();
  useRun.setState(NO_RUN, true);
}

function fold(old: Run, events: RunEvent[]): Run {
  const nodes = new Map(old.nodes);
  const run = { ...old, nodes };
  const conclude = (id: string, report: NodeReport) =>
    nodes.set(id, {
      ...(nodes.get(id) ?? newProgress()),
      status: report.status,
      report,
      usage: totalUsage(report.usage),
    });
  for (const event of events) {
    run.awaitsServers = event.event === "servers_start";
    if (event.event === "run_start") run.id = event.run;
    else if (event.event === "approval") run.approvals = [...run.approvals, event.call];
    else if (event.event === "node_report") conclude(event.node, event.report);
    else if (event.event === "run_end") {
      run.report = event.report;
      for (const [id, report] of Object.entries(event.report.nodes)) conclude(id, report);
    } else if (event.event !== "servers_start") {
      const id = ownerOf(event.node);
      nodes.set(id, advance(nodes.get(id) ?? newProgress(), event));
    }
  }
  return run;
}

function problemsOf(error: unknown): string[] {
  const faults = error instanceof Refusal ? error.faults : [];
  if (!faults.length) return [reasonOf(error)];
  return faults.filter((fault) => fault.severity === "error").map((fault) => fault.message);
}

/** Runs the text as it stands, saved or not: all of it, or one node and those that it needs. */
export async function startRun(node?: string) {
  if (useRun.getState().connection) return;
  const { path, text } = useDraft.getState();
  const connection = new AbortController();
  useRun.setState({ ...NO_RUN, connection }, true);
  useView.setState({ dockTab: "run" });
  try {
    // The check on show may be of an older text.
    const ports = (await api.check(path, text)).inputs;
    const inputs = readInputs(ports, useTypedInputs.getState().typed);
    for await (const events of api.run({ path, text, inputs, node }, connection.signal)) {
      if (useRun.getState().id === undefined) useView.setState({ inspectorTab: "run" });
      useRun.setState((run) => fold({ ...run, inputs }, events));
    }
    const { report } = useRun.getState();
    if (!report) throw new Error("The server closed the run before it ended.");
    if (report.error?.node) select(["nodes", ownerOf(report.error.node)], "run");
  } catch (error) {
    if (!connection.signal.aborted) useRun.setState({ ...NO_RUN, problems: problemsOf(error) });
  }
  if (!connection.signal.aborted) useRun.setState({ connection: undefined, approvals: [] });
}

export function cancelRun() {
  const { id } = useRun.getState();
  if (id === undefined) clearRun();
  else api.cancel(id).catch(complain("Could not stop the run"));
}

export function decide(call: Approval, approved: boolean) {
  const { id = 0, approvals } = useRun.getState();
  useRun.setState({ approvals: approvals.filter((other) => other !== call) });
  api.decide(id, call.id, approved).catch(complain("Could not send the decision"));
}
