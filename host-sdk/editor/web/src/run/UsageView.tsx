import type { Usage } from "../api/types";
import { amount } from "./words";

export function UsageView({ usage }: { usage?: Usage }) {
  if (!usage?.calls) return null;
  const figures = [
    ["Model calls", usage.calls.toLocaleString("en")],
    ["Tokens in", usage.promptTokens.toLocaleString("en")],
    ["Tokens out", usage.completionTokens.toLocaleString("en")],
    ...(usage.cost === undefined ? [] : [["Cost", amount(usage.cost)]]),
  ];
  return (
    <dl className="usage">
      {figures.map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
