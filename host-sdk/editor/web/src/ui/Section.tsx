import type { ReactNode } from "react";

/** A titled part of a panel that the user can fold away. */
export function Section(props: { title: string; open?: boolean; children: ReactNode }) {
  return (
    <details className="section" open={props.open}>
      <summary>{props.title}</summary>
      <div className="stack">{props.children}</div>
    </details>
  );
}
