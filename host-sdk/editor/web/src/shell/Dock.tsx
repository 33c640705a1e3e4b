import { ChevronDown, ChevronUp } from "lucide-react";
import { readPointer } from "../api/json";
import type { Fault } from "../api/types";
import { RunPanel } from "../run/RunPanel";
import { StatusMark } from "../run/StatusMark";
import { cost, counted } from "../run/words";
import { useDraft } from "../state/draft";
import { useRun } from "../state/run";
import { select, useView } from "../state/view";
import { IconButton } from "../ui/IconButton";
import { Prose } from "../ui/Prose";
import { Tabs } from "../ui/Tabs";

function goTo(fault: Fault) {
  const path = readPointer(fault.path);
  const isCard = path[0] === "inputs" || path[0] === "outputs";
  if (isCard || path.length > 1) select(path.slice(0, isCard ? 1 : 2), "settings");
  else useView.setState({ showsSource: true });
}

function Problems({ faults }: { faults: Fault[] }) {
  if (!faults.length)
    return <p className="empty">The pipeline and the types on its wires are sound.</p>;
  return (
    <div className="problems">
      {faults.map((fault, i) => (
        <button key={i} onClick={() => goTo(fault)}>
          <span className={`fault ${fault.severity}`}>
            <Prose text={fault.message} />
          </span>
          <code className="muted">
            {fault.file}:{fault.line}
          </code>
        </button>
      ))}
    </div>
  );
}

function RunSummary() {
  const report = useRun((run) => run.report);
  if (!report) return null;
  const { calls, totalTokens, cost: spent } = report.usage;
  return (
    <div className="run-summary" role="status">
      <StatusMark status={report.error ? "error" : "success"} />
      <strong>{report.error?.code ?? "Succeeded"}</strong>
      {calls > 0 && <span>{counted(calls, "model call")}</span>}
      {calls > 0 && <span>{counted(totalTokens, "token")}</span>}
      {spent !== undefined && <span>{cost(spent)}</span>}
    </div>
  );
}

/** Under the canvas: a run's inputs and result, and the pipeline's faults. */
export function Dock() {
  const tab = useView((view) => view.dockTab);
  const faults = useDraft((draft) => draft.check.faults);
  const problems = (
    <>Problems {faults.length > 0 && <span className="count">{faults.length}</span>}</>
  );
  return (
    <section className="dock">
      <header>
        <Tabs
          tabs={[
            ["run", "Inputs and result"],
            ["problems", problems],
          ]}
          chosen={tab}
          choose={(dockTab) => useView.setState({ dockTab })}
        />
        <RunSummary />
        <IconButton
          icon={tab ? ChevronDown : ChevronUp}
          label={tab ? "Hide panel" : "Show panel"}
          onClick={() => useView.setState({ dockTab: tab ? undefined : "run" })}
        />
      </header>
      {tab && (
        <div className="dock-body">
          {tab === "run" ? <RunPanel /> : <Problems faults={faults} />}
        </div>
      )}
    </section>
  );
}
