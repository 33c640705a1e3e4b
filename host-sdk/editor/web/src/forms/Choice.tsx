import { inline, type Path } from "../api/json";
import { useValue, write } from "./hooks";

interface Props {
  path: Path;
  label: string;
  choices: readonly unknown[];
  /** The words for having no value. Without them, a value cannot be taken away. */
  unset?: string;
}

/** One of a list. A value in the file that is not on the list is added to it. */
export function Choice({ path, label, choices, unset }: Props) {
  const value = useValue(path);
  const all = value === undefined || choices.includes(value) ? choices : [...choices, value];
  return (
    <select
      aria-label={label}
      data-unset={value === undefined}
      value={all.indexOf(value)}
      onChange={({ target }) => write(path, all[Number(target.value)])}
    >
      {(unset !== undefined || value === undefined) && <option value={-1}>{unset}</option>}
      {all.map((choice, i) => (
        <option key={i} value={i}>
          {inline(choice)}
        </option>
      ))}
    </select>
  );
}
