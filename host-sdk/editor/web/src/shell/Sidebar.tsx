import { CircleAlert, Plus } from "lucide-react";
import { keysAt, type Path, samePath } from "../api/json";
import { useFaults, useValue } from "../forms/hooks";
import { addEntry, addProvider } from "../state/actions";
import { select, useView } from "../state/view";
import { IconButton } from "../ui/IconButton";
import { NodeIcon } from "../ui/NodeIcon";
import { Palette } from "./Palette";

function Entry({ path }: { path: Path }) {
  const isSelected = useView((view) => samePath(view.selection, path));
  const hasFaults = useFaults(path).length > 0;
  return (
    <button className="list-item" aria-current={isSelected} onClick={() => select(path)}>
      <NodeIcon uses={String(path[0])} />
      <span>{path[1]}</span>
      {hasFaults && <CircleAlert size={14} className="fault-mark" aria-label="Has problems" />}
    </button>
  );
}

function Entries({ section, noun, add }: { section: string; noun: string; add: () => void }) {
  return (
    <section aria-label={`${noun}s`}>
      <h3>
        <span>{noun.replace(/^./, (first) => first.toUpperCase())}s</span>
        <IconButton icon={Plus} label={`Add ${noun}`} onClick={add} />
      </h3>
      {keysAt(useValue([section]), []).map((name) => (
        <Entry key={name} path={[section, name]} />
      ))}
    </section>
  );
}

export function Sidebar() {
  return (
    <nav className="sidebar">
      <Palette />
      <Entries section="providers" noun="provider" add={addProvider} />
      <Entries
        section="tools"
        noun="tool"
        add={() => addEntry("tools", "tool", { uses: "http/request" })}
      />
      <Entries
        section="mcpServers"
        noun="MCP server"
        add={() => addEntry("mcpServers", "server", {})}
      />
    </nav>
  );
}
