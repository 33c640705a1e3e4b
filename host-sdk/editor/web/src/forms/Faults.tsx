import type { Fault } from "../api/types";

export function Faults({ faults }: { faults: readonly Fault[] }) {
  return faults.map((fault, i) => (
    <p key={i} className={`fault ${fault.severity}`}>
      {fault.message}
    </p>
  ));
}
