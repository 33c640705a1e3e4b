import { Hammer, type LucideIcon, RotateCw, Sparkles, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { Step } from "../api/types";
import { ValueView } from "../ui/ValueView";
import { Violations } from "./ErrorView";
import { STEPS_KEPT } from "./progress";
import { duration } from "./words";

interface Entry {
  icon: LucideIcon;
  title: string;
  note: string;
  body?: ReactNode;
}

/** A tool's result joins its call. */
function entryOf(step: Step, later: Step[]): Entry | undefined {
  switch (step.event) {
    case "model_call":
      return { icon: Sparkles, title: "Model call", note: `${step.model} · ${step.mode}` };
    case "retry":
      return { icon: RotateCw, title: "Retry", note: `${step.reason} · ${duration(step.wait)}` };
    case "repair": {
      const body = <Violations violations={step.violations} />;
      return { icon: Hammer, title: "Repair", note: "sent back to the model", body };
    }
    case "tool_call": {
      const end = later
        .filter((other) => other.event === "tool_result")
        .find((other) => other.node === step.node && other.step === step.step);
      const outcome = end && (end.error ? { error: end.error } : { result: end.result });
      const body = <ValueView value={{ arguments: step.arguments, ...outcome }} />;
      return { icon: Wrench, title: step.tool, note: end ? "tool" : "waiting", body };
    }
    case "tool_result":
      return undefined;
  }
}

export function Timeline({ steps }: { steps: Step[] }) {
  return (
    <ol className="timeline">
      {steps.map((step, i) => {
        const entry = entryOf(step, steps.slice(i));
        const inner = step.node.split("/").slice(1).join("/");
        return (
          entry && (
            <li key={i} className={step.event}>
              <entry.icon className="timeline-icon" />
              <div>
                <strong>{entry.title}</strong>
                <span className="muted">{inner ? `${entry.note} · in ${inner}` : entry.note}</span>
                {entry.body}
              </div>
            </li>
          )
        );
      })}
      {steps.length === STEPS_KEPT && <li className="muted">Later steps are not listed.</li>}
    </ol>
  );
}
