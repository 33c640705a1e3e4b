import { inline } from "../api/json";
import type { Approval, Port } from "../api/types";
import { useDraft } from "../state/draft";
import { decide, useRun, useTypedInputs } from "../state/run";
import { TypeChip } from "../ui/TypeChip";
import { ValueView } from "../ui/ValueView";
import { defaultOf, takesText } from "./inputs";

function InputBox({ port }: { port: Port }) {
  const typed = useTypedInputs((inputs) => inputs.typed);
  const fallback = useDraft(({ pipeline }) => defaultOf(pipeline, port.name));
  return (
    <label className="field">
      <span className="field-head">
        <span className="field-name">{port.name}</span>
        <TypeChip type={port.type} />
      </span>
      <textarea
        aria-label={`Value of ${port.name}`}
        placeholder={
          fallback === undefined
            ? takesText(port)
              ? "Text"
              : "JSON"
            : `${inline(fallback)} (default)`
        }
        value={typed.get(port.name) ?? ""}
        onChange={({ target }) =>
          useTypedInputs.setState({ typed: new Map(typed).set(port.name, target.value) })
        }
      />
    </label>
  );
}

function ApprovalRequest({ call }: { call: Approval }) {
  return (
    <div className="approval" role="group" aria-label="Approval">
      <div>
        <p>
          <strong>{call.node}</strong> asks to call <strong>{call.tool}</strong>
        </p>
        <ValueView value={call.arguments} />
      </div>
      <button className="button" onClick={() => decide(call, false)}>
        Deny
      </button>
      <button className="button primary" onClick={() => decide(call, true)}>
        Approve
      </button>
    </div>
  );
}

function Outcome() {
  const report = useRun((run) => run.report);
  const problems = useRun((run) => run.problems);
  const isRunning = useRun((run) => run.connection !== undefined);
  const awaitsServers = useRun((run) => run.awaitsServers);
  const faults = report?.error ? [report.error.message] : problems;
  if (faults.length)
    return faults.map((message, i) => (
      <p key={i} className="fault" role="alert">
        {message}
      </p>
    ));
  if (awaitsServers) return <p className="muted">Starting MCP servers…</p>;
  if (!report) return <p className="muted">{isRunning ? "Running…" : "Nothing has run yet."}</p>;
  if (Object.keys(report.outputs).length) return <ValueView value={report.outputs} />;
  return <p className="muted">This run has no outputs. Select a node to see what it gave.</p>;
}

export function RunPanel() {
  const ports = useDraft((draft) => draft.check.inputs);
  const approvals = useRun((run) => run.approvals);
  return (
    <div className="run-panel">
      {ports.length > 0 && (
        <section className="stack" aria-label="Run inputs">
          {ports.map((port) => (
            <InputBox key={port.name} port={port} />
          ))}
        </section>
      )}
      <section className="stack" aria-label="Run result">
        {approvals.map((call) => (
          <ApprovalRequest key={call.id} call={call} />
        ))}
        <Outcome />
      </section>
    </div>
  );
}
