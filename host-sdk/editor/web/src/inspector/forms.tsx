// The forms for all but nodes and tools.
import { Plus, X } from "lucide-react";
import { keysAt, type Path } from "../api/json";
import { Faults } from "../forms/Faults";
import { useFaults, useValue, write } from "../forms/hooks";
import { NameBox } from "../forms/NameBox";
import { Setting } from "../forms/Setting";
import { Settings } from "../forms/Settings";
import { TextBox } from "../forms/TextBox";
import { YamlBox } from "../forms/YamlBox";
import { freshName, renameKey } from "../pipeline/tree";
import { edit, useDraft } from "../state/draft";
import { IconButton } from "../ui/IconButton";

export function ProviderForm({ path }: { path: Path }) {
  const fields = useDraft((draft) => draft.catalog.provider.properties);
  const basics = ["type", "model", "baseUrl", "apiKey"];
  const names = new Set([...basics, ...Object.keys(fields ?? {})]);
  const settings = [...names].map((name) => ({
    path: [...path, name],
    schema: fields?.[name] ?? {},
    isBasic: basics.includes(name),
    placeholder: name === "apiKey" ? "${env.NAME}" : undefined,
  }));
  return <Settings settings={settings} more="Limits, prices and more" />;
}

const SERVER_FIELDS = [
  ["command", "string", "The program to start."],
  ["args", "array", "Its arguments."],
  ["env", "object", "Variables for it."],
  ["url", "string", "In place of `command`: where a remote server is."],
  ["headers", "object", "Sent to that server."],
] as const;

export function ServerForm({ path }: { path: Path }) {
  return SERVER_FIELDS.map(([name, type, description]) => (
    <Setting key={name} path={[...path, name]} schema={{ type, description }} />
  ));
}

export function InputsForm() {
  return (
    <Setting
      path={["inputs"]}
      schema={{ description: "What a run takes. Each is a port on the Inputs card." }}
      flags={["schema"]}
      reference={["inputs"]}
    />
  );
}

function OutputRow({ name, taken }: { name: string; taken: string[] }) {
  const path = ["outputs", name];
  const value = useValue(path);
  const Box = typeof value === "string" ? TextBox : YamlBox;
  return (
    <div className="field">
      <div className="field-line">
        <NameBox
          label="Output name"
          name={name}
          taken={taken}
          rename={(to) => edit((doc) => renameKey(doc, path, to))}
        />
        <IconButton icon={X} label="Remove output" onClick={() => write(path, undefined)} />
      </div>
      <Box path={path} label={name} placeholder="${node.port}" keepsKey />
      <Faults faults={useFaults(path)} />
    </div>
  );
}

export function OutputsForm() {
  const names = keysAt(useValue(["outputs"]), []);
  return (
    <>
      {names.map((name) => (
        <OutputRow key={name} name={name} taken={names} />
      ))}
      <button className="add" onClick={() => write(["outputs", freshName("result", names)], "")}>
        <Plus size={14} /> Add output
      </button>
    </>
  );
}

const SHORTCUTS = [
  ["Ctrl Enter", "Run"],
  ["Ctrl S", "Save"],
  ["Ctrl Z", "Undo; with Shift, redo"],
  ["/", "Find a node to add"],
  ["Ctrl D", "Duplicate"],
  ["Delete", "Remove a node or wire"],
  ["${", "Wire from within a text"],
];

export function PipelineForm() {
  return (
    <>
      <Setting path={["name"]} schema={{}} />
      <Setting path={["description"]} schema={{}} />
      <dl className="shortcuts">
        {SHORTCUTS.map(([keys, effect]) => (
          <div key={keys}>
            <dt>{effect}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}
