import { keysAt, type Path } from "../api/json";
import { useDraft } from "../state/draft";
import { useValue, write } from "./hooks";

export function ToolPicker({ path }: { path: Path }) {
  const pipeline = useDraft((draft) => draft.pipeline);
  const value = useValue(path);
  const picked = Array.isArray(value) ? value.map(String) : undefined;
  const names = new Set([
    ...keysAt(pipeline, ["tools"]),
    ...keysAt(pipeline, ["mcpServers"]).map((server) => `${server}__*`),
    ...(picked ?? []),
  ]);
  return (
    <div className="checks">
      <label>
        <input
          type="checkbox"
          checked={!picked}
          onChange={() => write(path, picked ? undefined : [], true)}
        />
        {path[0] === "tools" ? "The default, which is none" : "All of the pipeline's tools"}
      </label>
      {picked &&
        [...names].map((name) => {
          const others = picked.filter((other) => other !== name);
          const isPicked = others.length < picked.length;
          return (
            <label key={name}>
              <input
                type="checkbox"
                checked={isPicked}
                onChange={() => write(path, isPicked ? others : [...others, name], true)}
              />
              {name}
            </label>
          );
        })}
    </div>
  );
}
