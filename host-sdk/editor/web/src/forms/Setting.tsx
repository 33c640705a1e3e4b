// One labelled value, with the control that suits its schema. No node type is known here by name.
import { Code } from "lucide-react";
import { type ReactNode, useState } from "react";
import { inline, isRecord, keysAt, type Path } from "../api/json";
import type { Schema } from "../api/types";
import { useDraft } from "../state/draft";
import { IconButton } from "../ui/IconButton";
import { Prose } from "../ui/Prose";
import { Choice } from "./Choice";
import { Conditions } from "./Conditions";
import { Faults } from "./Faults";
import { FieldBuilder } from "./FieldBuilder";
import { useFaults, useValue } from "./hooks";
import { TextBox } from "./TextBox";
import { ToolPicker } from "./ToolPicker";
import { YamlBox } from "./YamlBox";

export interface SettingProps {
  path: Path;
  schema: Schema;
  description?: string;
  placeholder?: string;
  required?: boolean;
  flags?: readonly string[];
  /** For a field list: see FieldBuilder. */
  reference?: Path;
}

const labelOf = (path: Path) => String(path.at(-1));

const YAML_HINTS: Record<string, string> = { array: "[first, second]", object: "name: value" };

/** Undefined where the value that is there can be shown only as YAML. */
function controlFor(props: SettingProps, value: unknown, pipeline: unknown): ReactNode {
  const { path, schema, flags = [] } = props;
  const common = { path, label: labelOf(path) };
  const fallback = schema.default === undefined ? undefined : inline(schema.default);
  const isList = value === undefined || Array.isArray(value);
  const isText = value === undefined || typeof value === "string";

  if (flags.includes("schema") && isList)
    return <FieldBuilder path={path} reference={props.reference} />;
  if (flags.includes("conditions") && (value === undefined || isRecord(value)))
    return <Conditions path={path} />;
  if (flags.includes("tools") && isList) return <ToolPicker path={path} />;
  if (schema.properties && (value === undefined || isRecord(value)))
    return (
      <div className="nested">
        {Object.entries(schema.properties).map(([name, inner]) => (
          <Setting key={name} path={[...path, name]} schema={inner} />
        ))}
      </div>
    );
  const choices = flags.includes("providers")
    ? keysAt(pipeline, ["providers"])
    : flags.includes("hook")
      ? keysAt(pipeline, ["tools"])
      : (schema.enum ?? (schema.type === "boolean" ? [true, false] : undefined));
  const unset = fallback
    ? `${fallback} (default)`
    : flags.includes("providers")
      ? "the default"
      : "not set";
  if (choices && typeof value !== "object")
    return <Choice {...common} choices={choices} unset={unset} />;
  if (isText && [schema.type ?? "string"].flat().includes("string"))
    return <TextBox {...common} placeholder={props.placeholder ?? fallback} />;
  return undefined;
}

export function Setting(props: SettingProps) {
  const { path, schema, description = schema.description } = props;
  const value = useValue(path);
  const pipeline = useDraft((draft) => draft.pipeline);
  const faults = useFaults(path);
  const [asYaml, setAsYaml] = useState(false);
  const control = controlFor(props, value, pipeline);
  const showsYaml = asYaml || !control;
  const hint =
    schema.default === undefined ? YAML_HINTS[String(schema.type)] : inline(schema.default);

  return (
    <div className="field" data-setting={labelOf(path)}>
      <div className="field-head">
        <span className="field-name">{labelOf(path)}</span>
        {props.required && <span className="muted">required</span>}
        {control && (
          <IconButton
            icon={Code}
            label={`Edit ${labelOf(path)} as YAML`}
            aria-pressed={asYaml}
            onClick={() => setAsYaml(!asYaml)}
          />
        )}
      </div>
      {showsYaml ? (
        // Once in use it stays, whatever the half-typed value would call for.
        <div className="stack tight" onFocus={() => setAsYaml(true)}>
          <YamlBox path={path} label={labelOf(path)} placeholder={props.placeholder ?? hint} />
        </div>
      ) : (
        control
      )}
      {(showsYaml || !schema.properties) && <Faults faults={faults} />}
      {description && (
        <p className="help">
          <Prose text={description} />
        </p>
      )}
    </div>
  );
}
