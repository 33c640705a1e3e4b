import { useState } from "react";
import { isRecord } from "../api/json";

const ITEMS_AT_A_TIME = 100;

function Members({ members }: { members: [string, unknown][] }) {
  const [shown, setShown] = useState(ITEMS_AT_A_TIME);
  return (
    <div className="members">
      {members.slice(0, shown).map(([key, value]) => (
        <div key={key} className="member">
          <span className="member-key">{key}</span>
          <ValueView value={value} />
        </div>
      ))}
      {members.length > shown && (
        <button className="link" onClick={() => setShown(shown * 4)}>
          {members.length - shown} more
        </button>
      )}
    </div>
  );
}

/** Any JSON value, always as text. */
export function ValueView({ value }: { value: unknown }) {
  const members = isRecord(value) || Array.isArray(value) ? Object.entries(value) : [];
  if (members.length) return <Members members={members} />;
  if (typeof value === "string" && value) return <span className="scalar">{value}</span>;
  const tone = typeof value === "boolean" ? "bool" : value === null ? "any" : "number";
  return <span className={`scalar literal tone-${tone}`}>{JSON.stringify(value)}</span>;
}
