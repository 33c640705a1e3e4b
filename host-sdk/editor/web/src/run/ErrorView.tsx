import { inline } from "../api/json";
import type { FunctionError, Violation } from "../api/types";
import { ValueView } from "../ui/ValueView";

export function Violations({ violations }: { violations: Violation[] }) {
  return (
    <ul className="violations">
      {violations.map(({ path, message }, i) => (
        <li key={i}>
          {path && <code>{path}</code>} {message}
        </li>
      ))}
    </ul>
  );
}

export function ErrorView({ error, item }: { error: FunctionError; item?: number }) {
  const { violations, raw, ...rest } = error.details ?? {};
  return (
    <div className="error-view" role="group" aria-label="FunctionError">
      <code className="error-code">
        {error.code}
        {item !== undefined && ` · item ${item}`}
      </code>
      <p>{error.message}</p>
      {violations && <Violations violations={violations} />}
      {raw !== undefined && (
        <>
          <h4>Raw answer</h4>
          <pre>{inline(raw)}</pre>
        </>
      )}
      {Object.keys(rest).length > 0 && <ValueView value={rest} />}
    </div>
  );
}
