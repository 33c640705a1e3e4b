import { errorsOf, type Progress } from "../run/progress";
import { cost, counted, duration } from "../run/words";

/** Seconds are timed by the arrival of events, which is too coarse for less. */
const SHORTEST_SHOWN = 0.5;

/** How a node's run went, in a line or two. */
export function CardFoot({
  progress: { report, usage, seconds = 0, steps },
}: {
  progress: Progress;
}) {
  const repairs = Array.isArray(report?.repairs)
    ? report.repairs.flat().filter(Boolean).length // under forEach, a list for each item
    : steps.filter((step) => step.event === "repair").length;
  const errors = errorsOf(report);
  const [first] = errors;
  return (
    <>
      {first && (
        <div className="card-error">
          <code>
            {first.item === undefined
              ? first.error.code
              : `${counted(errors.length, "item")} failed`}
          </code>
          <p>{first.error.message}</p>
        </div>
      )}
      <div className="card-foot">
        {repairs > 0 && <span className="repaired">{counted(repairs, "repair")}</span>}
        {usage?.calls ? <span>{counted(usage.totalTokens, "token")}</span> : null}
        {usage?.cost !== undefined && <span>{cost(usage.cost)}</span>}
        {seconds >= SHORTEST_SHOWN && <span>{duration(seconds)}</span>}
      </div>
    </>
  );
}
