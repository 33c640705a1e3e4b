import { useState } from "react";

interface Props {
  label: string;
  name: string;
  taken: readonly string[];
  rename: (name: string) => void;
  isAllowed?: (name: string) => boolean;
  /** Renames at each key, and not only on leaving the box. */
  live?: boolean;
  autoFocus?: boolean;
}

/** A name that must be unique. One that is empty, taken or not allowed never reaches the file. */
export function NameBox({ label, name, taken, rename, isAllowed, live, autoFocus }: Props) {
  const [typed, setTyped] = useState<string>();
  const fits = (text: string) =>
    text !== "" && !taken.includes(text) && (isAllowed?.(text) ?? true);
  const isWrong = typed !== undefined && typed !== name && !fits(typed);

  function type(text: string) {
    const applies = live && fits(text);
    if (applies) rename(text);
    setTyped(applies ? undefined : text);
  }

  return (
    <input
      className="name-box"
      aria-label={label}
      aria-invalid={isWrong}
      title={isWrong ? "This name is empty, taken or not allowed" : undefined}
      spellCheck={false}
      autoFocus={autoFocus}
      value={typed ?? name}
      onFocus={({ target }) => autoFocus && target.select()}
      onChange={({ target }) => type(target.value)}
      onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      onBlur={() => {
        if (typed !== undefined && fits(typed)) rename(typed);
        setTyped(undefined);
      }}
    />
  );
}
