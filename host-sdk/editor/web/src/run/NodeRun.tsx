import { useRun } from "../state/run";
import { Section } from "../ui/Section";
import { ValueView } from "../ui/ValueView";
import { ErrorView } from "./ErrorView";
import { errorsOf } from "./progress";
import { Timeline } from "./Timeline";
import { UsageView } from "./UsageView";
import { counted } from "./words";

const ERRORS_SHOWN = 20;

/** All that one node did in the last run. `main` names the ports to show first. */
export function NodeRun({ id, main }: { id: string; main?: string[] }) {
  const progress = useRun((run) => run.nodes.get(id));
  if (!progress) return <p className="empty">Run the pipeline to see what this node does.</p>;
  if (progress.status === "skipped") return <p className="empty">This node was skipped.</p>;

  const errors = errorsOf(progress.report);
  const ports = Object.entries(progress.report ?? {})
    .filter(([name]) => name !== "status" && name !== "error")
    .map(([name, value]) => ({ name: name === "statusOutput" ? "status" : name, value }));
  const isMain = ({ name }: { name: string }) => main?.includes(name) ?? true;
  const soFar = progress.report ? undefined : (progress.partial ?? (progress.text || undefined));
  const portSection = ({ name, value }: (typeof ports)[number]) => (
    <Section key={name} title={name} open={isMain({ name })}>
      <ValueView value={value} />
    </Section>
  );
  return (
    <div className="stack">
      {errors.slice(0, ERRORS_SHOWN).map((each, i) => (
        <ErrorView key={i} {...each} />
      ))}
      {errors.length > ERRORS_SHOWN && (
        <p className="muted">{counted(errors.length - ERRORS_SHOWN, "more item")} failed.</p>
      )}
      <UsageView usage={progress.usage} />
      {soFar !== undefined && (
        <Section title="Answer so far" open>
          <ValueView value={soFar} />
        </Section>
      )}
      {ports.filter(isMain).map(portSection)}
      {progress.steps.length > 0 && (
        <Section title="What happened" open>
          <Timeline steps={progress.steps} />
        </Section>
      )}
      {ports.filter((port) => !isMain(port)).map(portSection)}
    </div>
  );
}
