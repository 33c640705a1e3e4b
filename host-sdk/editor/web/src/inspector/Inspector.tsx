import { Copy, Play, Trash2 } from "lucide-react";
import { keysAt, type Path, readPointer, stringAt, valueAt } from "../api/json";
import { Faults } from "../forms/Faults";
import { useFaults } from "../forms/hooks";
import { NameBox } from "../forms/NameBox";
import { typeAt } from "../pipeline/entries";
import { isNodeId } from "../pipeline/references";
import { NodeRun } from "../run/NodeRun";
import { duplicateSelected, removeSelected, rename } from "../state/actions";
import { useDraft } from "../state/draft";
import { startRun } from "../state/run";
import { useView } from "../state/view";
import { IconButton } from "../ui/IconButton";
import { NodeIcon } from "../ui/NodeIcon";
import { Tabs } from "../ui/Tabs";
import { InputsForm, OutputsForm, PipelineForm, ProviderForm, ServerForm } from "./forms";
import { StepForm } from "./StepForm";

function EntryPanel({ path }: { path: Path }) {
  const [section = "", name = ""] = path.map(String);
  const { pipeline, catalog } = useDraft();
  const tab = useView((view) => view.inspectorTab);
  const type = typeAt(catalog, pipeline, path);
  const isNode = section === "nodes";
  const Form = { providers: ProviderForm, mcpServers: ServerForm }[section] ?? StepForm;
  // The others are shown beside their settings.
  const faults = useFaults(path).filter((fault) =>
    /^(with)?$/.test(readPointer(fault.path).slice(2).join()),
  );
  const main = type?.outputs.filter(({ flags }) => flags.includes("main")).map((port) => port.name);

  return (
    <>
      <header>
        <NodeIcon uses={isNode ? stringAt(pipeline, [...path, "uses"]) : section} />
        <NameBox
          label="Name"
          name={name}
          taken={keysAt(pipeline, [section])}
          isAllowed={isNode ? isNodeId : undefined}
          rename={(to) => rename(path, to)}
        />
        {isNode && (
          <IconButton icon={Play} label="Run up to here" onClick={() => void startRun(name)} />
        )}
        <IconButton icon={Copy} label="Duplicate" onClick={duplicateSelected} />
        <IconButton icon={Trash2} label="Delete" onClick={removeSelected} />
      </header>
      {isNode && (
        <Tabs
          tabs={[
            ["settings", "Settings"],
            ["run", "Last run"],
          ]}
          chosen={tab}
          choose={(inspectorTab) => useView.setState({ inspectorTab })}
        />
      )}
      <div className="inspector-body stack">
        {isNode && tab === "run" ? (
          <NodeRun id={name} main={main} />
        ) : (
          <>
            <Faults faults={faults} />
            <Form path={path} />
          </>
        )}
      </div>
    </>
  );
}

function PlainPanel({ section }: { section?: string | number }) {
  const [title, icon, Form] =
    section === "inputs"
      ? ["Inputs", section, InputsForm]
      : section === "outputs"
        ? ["Outputs", section, OutputsForm]
        : ["Pipeline", ".", PipelineForm];
  return (
    <>
      <header>
        <NodeIcon uses={icon} />
        <h2>{title}</h2>
      </header>
      <div className="inspector-body stack">
        <Form />
      </div>
    </>
  );
}

/** The panel for whatever is selected. */
export function Inspector() {
  const selection = useView((view) => view.selection);
  const { pipeline, path } = useDraft();
  const isEntry = selection.length === 2 && valueAt(pipeline, selection) !== undefined;
  return (
    <aside className="inspector" aria-label="Inspector" key={[path, ...selection].join("/")}>
      {pipeline === undefined ? (
        <p className="empty">The forms return once the source parses.</p>
      ) : isEntry ? (
        <EntryPanel path={selection} />
      ) : (
        <PlainPanel section={selection[0]} />
      )}
    </aside>
  );
}
