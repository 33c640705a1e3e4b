import type { Fault } from "../api/types";
import { Prose } from "../ui/Prose";

export function Faults({ faults }: { faults: readonly Fault[] }) {
  return faults.map((fault, i) => (
    <p key={i} className={`fault ${fault.severity}`}>
      <Prose text={fault.message} />
    </p>
  ));
}
