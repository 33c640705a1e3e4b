import { ChevronDown, ChevronUp, Plus, X } from "lucide-react";
import { useState } from "react";
import { type Path, stringAt, valueAt } from "../api/json";
import { moveAllReferences } from "../pipeline/entries";
import { freshName, setAt } from "../pipeline/tree";
import { edit } from "../state/draft";
import { IconButton } from "../ui/IconButton";
import { Choice } from "./Choice";
import { useValue, write } from "./hooks";
import { NameBox } from "./NameBox";
import { TextBox } from "./TextBox";
import { YamlBox } from "./YamlBox";

const ITEM_TYPES = ["string", "int", "float", "bool", "object"];
const TYPES = [...ITEM_TYPES, ...ITEM_TYPES.map((type) => `[]${type}`), "array", "map", "any"];

interface Props {
  path: Path;
  /** The reference to the object that these fields make up, so that renaming keeps its wires. */
  reference?: Path;
}

function FieldRow(props: Props & { taken: string[]; isNew: boolean }) {
  const { path, reference } = props;
  const field = useValue(path);
  const [isOpen, setOpen] = useState(false);
  const name = stringAt(field, ["name"]);
  const type = stringAt(field, ["type"]);
  const isRequired = valueAt(field, ["required"]) === true;

  const rename = (to: string) =>
    edit((doc) => {
      setAt(doc, [...path, "name"], to);
      const scope = reference?.[0] === "args" ? path.slice(0, 2) : [];
      if (reference) moveAllReferences(doc, [...reference, name], [...reference, to], scope);
    }, JSON.stringify(path));

  return (
    <div className="field-row" role="group" aria-label={`Field ${name}`}>
      <div className="field-line">
        <NameBox
          label="Field name"
          name={name}
          taken={props.taken}
          rename={rename}
          autoFocus={props.isNew}
          live
        />
        <Choice path={[...path, "type"]} label="Field type" choices={TYPES} />
        <button
          className="toggle"
          aria-pressed={isRequired}
          onClick={() => write([...path, "required"], isRequired ? undefined : true)}
        >
          required
        </button>
        <IconButton
          icon={isOpen ? ChevronUp : ChevronDown}
          label="Field details"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        />
        <IconButton icon={X} label="Remove field" onClick={() => write(path, undefined)} />
      </div>
      {isOpen && (
        <div className="nested">
          <span className="help">Description</span>
          <TextBox
            path={[...path, "description"]}
            label="Field description"
            placeholder="The model reads this"
          />
          <span className="help">Allowed values</span>
          <YamlBox path={[...path, "enum"]} label="Allowed values" placeholder="[low, high]" />
          {!isRequired && (
            <>
              <span className="help">Default</span>
              <YamlBox path={[...path, "default"]} label="Default" />
            </>
          )}
        </div>
      )}
      {type.endsWith("object") && (
        <div className="nested">
          <FieldBuilder
            path={[...path, "fields"]}
            reference={reference && type === "object" ? [...reference, name] : undefined}
          />
        </div>
      )}
    </div>
  );
}

/** Edits a field list, such as `outputSchema`. */
export function FieldBuilder({ path, reference }: Props) {
  const value = useValue(path);
  const names = (Array.isArray(value) ? value : []).map((field) => stringAt(field, ["name"]));
  const [added, setAdded] = useState<number>();

  function add() {
    const field = { name: freshName("field", names), type: "string", required: true };
    setAdded(names.length);
    write([...path, names.length], field, true);
  }

  return (
    <div className="field-builder">
      {names.map((_, i) => (
        <FieldRow
          key={i}
          path={[...path, i]}
          reference={reference}
          taken={names}
          isNew={i === added}
        />
      ))}
      <button className="add" onClick={add}>
        <Plus size={14} /> Add field
      </button>
    </div>
  );
}
