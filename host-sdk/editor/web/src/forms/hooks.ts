import { useShallow } from "zustand/react/shallow";
import { type Path, valueAt } from "../api/json";
import { faultsWithin } from "../pipeline/faults";
import { removeAt, setAt } from "../pipeline/tree";
import { edit, useDraft } from "../state/draft";

export const useValue = (path: Path) => useDraft((draft) => valueAt(draft.pipeline, path));

export const useFaults = (path: Path) =>
  useDraft(useShallow((draft) => faultsWithin(draft.check.faults, draft.path, path)));

/** Undefined takes the key out of the file. */
export const write = (path: Path, value: unknown, flow = false) =>
  edit(
    (doc) => (value === undefined ? removeAt(doc, path) : setAt(doc, path, value, flow)),
    JSON.stringify(path),
    value === undefined && typeof path.at(-1) === "string",
  );
