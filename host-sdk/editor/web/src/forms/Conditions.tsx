import { Plus, X } from "lucide-react";
import { keysAt, type Path, valueAt } from "../api/json";
import { COMPARISONS, comparisonOf, lineFor, valuesOf } from "../pipeline/conditions";
import { renameKey, setAt } from "../pipeline/tree";
import { edit, useDraft } from "../state/draft";
import { IconButton } from "../ui/IconButton";
import { Choice } from "./Choice";
import { useValue, write } from "./hooks";
import { referencesAt } from "./suggestions";
import { TextBox } from "./TextBox";
import { YamlBox } from "./YamlBox";

/** What a condition can be about, with its type. */
type Subjects = ReadonlyMap<string, string>;

const firstValue = (type = "") => valuesOf(type)?.[0] ?? (/^(int|float)$/.test(type) ? 0 : "");

function Operand({ path, type }: { path: Path; type: string }) {
  const line = useValue(path);
  const { operand, takes } = comparisonOf(line);
  const box = { path: [...path, ...operand], label: "Compared with", keepsKey: true };
  const choices = takes === "value" && valuesOf(type);
  if (choices) return <Choice {...box} choices={choices} />;
  const isText =
    takes === "value" && type === "string" && typeof valueAt(line, operand) === "string";
  return isText ? <TextBox {...box} /> : <YamlBox {...box} />;
}

function ConditionRow(props: { path: Path; subjects: Subjects; taken: string[] }) {
  const { path, subjects, taken } = props;
  const subject = String(path.at(-1));
  const line = useValue(path);
  const comparison = comparisonOf(line);
  const offered = [...new Set([...subjects.keys(), subject])];

  const changeSubject = (to: string) =>
    edit((doc) => {
      if (subjects.get(to) !== subjects.get(subject))
        setAt(doc, path, firstValue(subjects.get(to)));
      renameKey(doc, path, to);
    });

  function changeComparison(words: string) {
    const chosen = COMPARISONS.find((one) => one.words === words);
    if (chosen) write(path, lineFor(chosen, valueAt(line, comparison.operand)), true);
  }

  return (
    <div className="condition" role="group" aria-label={`Condition on ${subject}`}>
      <select
        aria-label="Subject"
        value={subject}
        onChange={({ target }) => changeSubject(target.value)}
      >
        {offered.map((name) => (
          <option key={name} disabled={name !== subject && taken.includes(name)}>
            {name}
          </option>
        ))}
      </select>
      <IconButton icon={X} label="Remove condition" onClick={() => write(path, undefined)} />
      <select
        aria-label="Comparison"
        value={comparison.words}
        onChange={({ target }) => changeComparison(target.value)}
      >
        {COMPARISONS.map(({ words }) => (
          <option key={words}>{words}</option>
        ))}
      </select>
      <div className="stack tight">
        <Operand path={path} type={subjects.get(subject) ?? ""} />
      </div>
    </div>
  );
}

/** Edits a node's `when`. */
export function Conditions({ path }: { path: Path }) {
  const { pipeline, check } = useDraft();
  const taken = keysAt(pipeline, path);
  const subjects: Subjects = new Map(
    referencesAt(pipeline, check, path).map(({ reference, type }) => [
      reference.slice(2, -1),
      type,
    ]),
  );
  const free = [...subjects].filter(([name]) => !taken.includes(name));
  const next = free.find(([, type]) => valuesOf(type)) ?? free[0];

  return (
    <div className="field-builder">
      {taken.map((subject, i) => (
        <ConditionRow key={i} path={[...path, subject]} subjects={subjects} taken={taken} />
      ))}
      {next ? (
        <button className="add" onClick={() => write([...path, next[0]], firstValue(next[1]))}>
          <Plus size={14} /> Add condition
        </button>
      ) : (
        !taken.length && <p className="help">A condition needs an input or another node to read.</p>
      )}
    </div>
  );
}
