import { parse } from "../pipeline/text";
import { sourceAt } from "../pipeline/tree";
import { useDraft } from "../state/draft";
import { write } from "./hooks";
import type { BoxProps } from "./TextBox";
import { useTyping } from "./useTyping";

/** Any value, written as YAML. The file changes whenever the text parses. */
export function YamlBox(props: BoxProps) {
  useDraft((draft) => draft.doc);
  const { text, keep } = useTyping(() => sourceAt(useDraft.getState().doc, props.path));
  const problem = parse(text).errors[0]?.message.split("\n")[0]?.replace(/:$/, "");

  function type(typed: string) {
    const part = parse(typed);
    if (!part.errors.length) write(props.path, part.contents ?? (props.keepsKey ? "" : undefined));
    keep(typed);
  }

  return (
    <>
      <textarea
        className="code"
        aria-label={props.label}
        aria-invalid={problem !== undefined}
        placeholder={props.placeholder}
        spellCheck={false}
        value={text}
        onChange={(event) => type(event.target.value)}
      />
      {problem && <p className="fault">Not applied: {problem}</p>}
    </>
  );
}
