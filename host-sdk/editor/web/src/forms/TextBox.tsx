import { type KeyboardEvent, useRef, useState } from "react";
import type { Path } from "../api/json";
import { useDraft } from "../state/draft";
import { TypeChip } from "../ui/TypeChip";
import { useValue, write } from "./hooks";
import { suggestReferences } from "./suggestions";

export interface BoxProps {
  path: Path;
  label: string;
  placeholder?: string;
  /** Emptying the box leaves an empty text, where it would otherwise remove the key. */
  keepsKey?: boolean;
}

/** Text. Typing `${` offers the references that can stand there. */
export function TextBox(props: BoxProps) {
  const value = useValue(props.path);
  const text = typeof value === "string" ? value : "";
  const { pipeline, check } = useDraft();
  const box = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState<number>();
  const [active, setActive] = useState(0);

  const begun = caret === undefined ? undefined : /\$\{[^}\s]*$/.exec(text.slice(0, caret))?.[0];
  const offers = begun ? suggestReferences(pipeline, check, props.path, begun.slice(2)) : [];

  function accept(reference: string) {
    if (!box.current || !begun || caret === undefined) return;
    const leftOver = /^[\w.-]*\}/.exec(text.slice(caret))?.[0] ?? "";
    box.current.setRangeText(reference, caret - begun.length, caret + leftOver.length, "end");
    write(props.path, box.current.value);
    setCaret(undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    const offer = offers[active];
    if (!offer) return;
    if (event.key === "ArrowDown") setActive((active + 1) % offers.length);
    else if (event.key === "ArrowUp") setActive((active + offers.length - 1) % offers.length);
    else if (event.key === "Enter" || event.key === "Tab") accept(offer.reference);
    else if (event.key === "Escape") setCaret(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <div className="text-box">
      <textarea
        ref={box}
        aria-label={props.label}
        placeholder={props.placeholder}
        spellCheck={false}
        value={text}
        onChange={({ target }) => {
          write(props.path, target.value || (props.keepsKey ? "" : undefined));
          setCaret(target.selectionStart);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => setCaret(undefined)}
      />
      {offers.length > 0 && (
        <ul className="menu" role="listbox" onMouseDown={(event) => event.preventDefault()}>
          {offers.map(({ reference, type }, i) => (
            <li
              key={reference}
              role="option"
              aria-selected={i === active}
              onClick={() => accept(reference)}
            >
              <code>{reference.slice(2, -1)}</code>
              <TypeChip type={type} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
