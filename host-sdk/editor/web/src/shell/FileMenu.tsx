import { ChevronDown, FilePlus, FileText } from "lucide-react";
import { useState } from "react";
import { useDraft } from "../state/draft";
import { openFile, refreshList, useFiles } from "../state/files";
import { complain } from "../state/notice";

/** Opens a pipeline, or starts one under a name that is not there. */
export function FileMenu() {
  const path = useDraft((draft) => draft.path);
  const paths = useFiles((files) => files.paths);
  const [query, setQuery] = useState<string>();

  const found = paths.filter((other) => other.includes(query ?? ""));
  const named = query && (/\.(ya?ml|json)$/.test(query) ? query : `${query}.yaml`);
  const fresh = named && !paths.includes(named) ? named : undefined;

  function toggle() {
    setQuery(query === undefined ? "" : undefined);
    refreshList().catch(complain("Could not list the pipelines"));
  }

  function open(chosen?: string) {
    setQuery(undefined);
    if (chosen) openFile(chosen);
  }

  return (
    <div
      className="file-menu"
      onBlur={(event) => !event.currentTarget.contains(event.relatedTarget) && open()}
      onKeyDown={({ key }) => key === "Escape" && open()}
    >
      <button className="button quiet" title="Open or create a pipeline" onClick={toggle}>
        {path} <ChevronDown size={14} />
      </button>
      {query !== undefined && (
        <div className="menu">
          <input
            autoFocus
            aria-label="Pipeline name"
            placeholder="Find a pipeline, or name a new one"
            value={query}
            onChange={({ target }) => setQuery(target.value)}
            onKeyDown={({ key }) => key === "Enter" && open(found[0] ?? fresh)}
          />
          {found.map((other) => (
            <button
              key={other}
              className="list-item"
              aria-current={other === path}
              onClick={() => open(other)}
            >
              <FileText size={14} /> <span>{other}</span>
            </button>
          ))}
          {fresh && (
            <button className="list-item" onClick={() => open(fresh)}>
              <FilePlus size={14} /> <span>Create {fresh}</span>
            </button>
          )}
        </div>
      )}
    </div>
  );
}
