import { setText, useDraft } from "../state/draft";

/** The file's text, with the numbers of faulty lines marked. */
export function SourceView() {
  const { text, path, check } = useDraft();
  const faultOn = (line: number) => check.faults.find((f) => f.file === path && f.line === line);
  // A text area knows only "\n".
  const type = (typed: string) =>
    setText(text.includes("\r\n") ? typed.replaceAll("\n", "\r\n") : typed, "source");
  return (
    <div className="source">
      <div className="gutter" aria-hidden>
        {text.split("\n").map((_, i) => (
          <div key={i} title={faultOn(i + 1)?.message}>
            {i + 1}
          </div>
        ))}
      </div>
      <textarea
        aria-label="Source"
        spellCheck={false}
        wrap="off"
        value={text.replaceAll("\r\n", "\n")}
        onChange={({ target }) => type(target.value)}
      />
    </div>
  );
}
