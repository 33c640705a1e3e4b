import type { ReactNode } from "react";

interface Props<T> {
  tabs: [T, ReactNode][];
  chosen?: T;
  choose: (tab: T) => void;
}

export function Tabs<T extends string>({ tabs, chosen, choose }: Props<T>) {
  return (
    <div className="tabs" role="tablist">
      {tabs.map(([tab, label]) => (
        <button key={tab} role="tab" aria-selected={tab === chosen} onClick={() => choose(tab)}>
          {label}
        </button>
      ))}
    </div>
  );
}
