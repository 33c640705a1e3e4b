import { Search } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { addNode } from "../state/actions";
import { useDraft } from "../state/draft";
import { useFiles } from "../state/files";
import { NodeIcon } from "../ui/NodeIcon";
import { useShortcut } from "./useShortcut";

export const NODE_TYPE_FORMAT = "application/x-tenon-node";

/** The loaded node types and, when searching, the pipelines that can serve as nodes. */
export function Palette() {
  const types = useDraft((draft) => draft.catalog.nodes);
  const open = useDraft((draft) => draft.path);
  const paths = useFiles((files) => files.paths);
  const [query, setQuery] = useState("");
  const search = useRef<HTMLInputElement>(null);
  useShortcut(["/", "Ctrl+k"], () => search.current?.focus());

  const folder = open.slice(0, open.lastIndexOf("/") + 1);
  const pipelines = paths
    .filter((path) => query && path !== open && path.startsWith(folder))
    .map((path) => ({ name: `./${path.slice(folder.length)}`, description: "Another pipeline." }));
  const has = (text: string) => text.toLowerCase().includes(query.toLowerCase());
  const all = [...types, ...pipelines];
  const found = [
    ...all.filter(({ name }) => has(name)),
    ...all.filter(({ name, description }) => !has(name) && has(description)),
  ];

  function add(uses: string) {
    addNode(uses);
    setQuery("");
  }

  /** The keyboard moves on to the new node's first input. */
  function addFirst(event: KeyboardEvent) {
    const first = found[0];
    if (event.key !== "Enter" || !first) return;
    event.preventDefault();
    flushSync(() => add(first.name));
    document.querySelector<HTMLElement>(".inspector-body textarea")?.focus();
  }

  return (
    <section aria-label="Palette">
      <label className="search">
        <Search size={14} />
        <input
          ref={search}
          aria-label="Find a node"
          placeholder="Add a node"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={addFirst}
        />
        <kbd>/</kbd>
      </label>
      {found.map(({ name, description }) => (
        <button
          key={name}
          className="list-item"
          title={description}
          draggable
          onDragStart={(event) => event.dataTransfer.setData(NODE_TYPE_FORMAT, name)}
          onClick={() => add(name)}
        >
          <NodeIcon uses={name} />
          <span>{name}</span>
        </button>
      ))}
      {!found.length && <p className="empty">No node matches.</p>}
    </section>
  );
}
