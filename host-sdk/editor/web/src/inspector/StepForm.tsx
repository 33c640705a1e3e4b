import { Plus } from "lucide-react";
import { keysAt, type Path, stringAt } from "../api/json";
import type { NodeType } from "../api/types";
import { Setting } from "../forms/Setting";
import { type Listed, Settings } from "../forms/Settings";
import { typeAt } from "../pipeline/entries";
import { addProvider } from "../state/actions";
import { useDraft } from "../state/draft";

const under = (path: Path, rows: [string, Omit<Listed, "path">][]): Listed[] =>
  rows.map(([name, setting]) => ({ ...setting, path: [...path, name] }));

const flowSettings = (path: Path) =>
  under(path, [
    [
      "when",
      {
        schema: { type: "object" },
        flags: ["conditions"],
        placeholder: "classify.output.priority: high",
        description: "The node is skipped unless each of these holds.",
      },
    ],
    ["forEach", { schema: {}, description: "Runs once for each `${item}` of a list." }],
    ["concurrency", { schema: { type: "integer" }, description: "Items at a time." }],
    ["needs", { schema: { type: "array" }, description: "Nodes that must end first." }],
    [
      "onError",
      {
        schema: { enum: ["stop", "continue"], default: "stop" },
        description: "With `continue`, the run goes on and others can read its `error`.",
      },
    ],
  ]);

const toolSettings = (path: Path) =>
  under(path, [
    ["description", { schema: {}, description: "Tells the model what the tool does." }],
    [
      "parameters",
      {
        schema: {},
        flags: ["schema"],
        reference: ["args"],
        description: "What the model fills in. Read one below as `${args.name}`.",
      },
    ],
  ]);

const cautionSettings = (path: Path) =>
  under(path, [
    ["approval", { schema: { enum: ["required"] }, description: "Each call waits for a person." }],
    ["idempotent", { schema: { type: "boolean" }, description: "A call is safe to repeat." }],
  ]);

function portSettings(type: NodeType, path: Path): Listed[] {
  const [main, ...otherMains] = type.outputs.filter(({ flags }) => flags.includes("main"));
  const typesMain = path[0] === "nodes" && main && !otherMains.length;
  return type.inputs.map((port, index) => ({
    ...port,
    path: [...path, "with", port.name],
    reference: typesMain ? [...path.slice(1), main.name] : undefined,
    isBasic:
      index === 0 ||
      (index < 3 && port.schema.type === "string") ||
      port.flags.some((flag) => ["schema", "providers", "tools"].includes(flag)),
  }));
}

/** A node or a tool. Its inputs come from its module's metadata. */
export function StepForm({ path }: { path: Path }) {
  const { pipeline, catalog, check } = useDraft();
  const type = typeAt(catalog, pipeline, path);
  const isTool = path[0] === "tools";
  const ports = type ? portSettings(type, path) : [];
  const strangers = keysAt(pipeline, [...path, "with"]).filter(
    (name) => !type?.inputs.some((port) => port.name === name),
  );
  const ofPipeline = type || isTool ? [] : (check.nodes[String(path[1])]?.inputs ?? []);
  const others = [...new Set([...ofPipeline.map(({ name }) => name), ...strangers])];
  const lacksProvider =
    ports.some(({ flags }) => flags?.includes("providers")) &&
    !keysAt(pipeline, ["providers"]).length;

  return (
    <>
      {lacksProvider && (
        <button className="add" onClick={addProvider}>
          <Plus size={14} /> Add a provider for this node to call
        </button>
      )}
      {isTool && toolSettings(path).map((s) => <Setting key={s.path.at(-1)} {...s} />)}
      {(isTool || !type) && (
        <Setting
          path={[...path, "uses"]}
          schema={type ? { enum: catalog.nodes.map(({ name }) => name) } : {}}
        />
      )}
      {others.map((name) => (
        <Setting key={name} path={[...path, "with", name]} schema={{}} />
      ))}
      <Settings key={stringAt(pipeline, [...path, "uses"])} settings={ports} more="More inputs" />
      <Settings
        settings={isTool ? cautionSettings(path) : flowSettings(path)}
        more={isTool ? "Approval" : "Conditions, loops and errors"}
      />
    </>
  );
}
