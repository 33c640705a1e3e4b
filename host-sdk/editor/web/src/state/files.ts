// Opening and saving.
import { create } from "zustand";
import { api, Refusal } from "../api/client";
import { setText, startDraft, useDraft } from "./draft";
import { complain, notify } from "./notice";
import { clearRun } from "./run";
import { select } from "./view";

interface Files {
  paths: string[];
  /** The open file as it is on disk; undefined until a new one is saved. */
  saved?: { text: string; revision: string };
}

export const useFiles = create<Files>(() => ({ paths: [] }));

const blankText = (path: string) =>
  path.endsWith(".json") ? '{\n  "nodes": {}\n}\n' : "nodes: {}\n";

function isUnsaved() {
  const { path, text } = useDraft.getState();
  return path !== "" && text !== (useFiles.getState().saved?.text ?? blankText(path));
}

async function readIfThere(path: string) {
  try {
    return await api.read(path);
  } catch (error) {
    if (error instanceof Refusal && error.status === 404) return undefined;
    throw error;
  }
}

export async function refreshList() {
  useFiles.setState({ paths: (await api.list()).pipelines });
}

/** A path with no file opens an empty pipeline, which is made when it is saved. */
async function load(path: string) {
  const saved = await readIfThere(path);
  const text = saved?.text ?? blankText(path);
  startDraft(path, text, await api.check(path, text));
  useFiles.setState({ saved });
  clearRun();
  select([], "settings");
  history.replaceState(null, "", `?${new URLSearchParams({ file: path }).toString()}`);
  document.title = `${path} · Tenon`;
}

export function openFile(path: string) {
  const open = () => void load(path).catch(complain(`Could not open ${path}`));
  if (!isUnsaved()) return open();
  notify({
    title: `${useDraft.getState().path} has unsaved changes`,
    actions: [
      { label: "Save and open", act: () => void save().then((saved) => saved && open()) },
      { label: "Discard and open", act: open },
    ],
  });
}

export async function boot() {
  const [catalog] = await Promise.all([api.catalog(), refreshList()]);
  useDraft.setState({ catalog });
  addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
  const path = new URLSearchParams(location.search).get("file") ?? useFiles.getState().paths[0];
  await load(path ?? "pipeline.yaml").catch((error: unknown) => {
    complain(`Could not open ${path}`)(error);
    return load("untitled.yaml");
  });
}

/** Taking their text is an edit like any other, so Undo brings ours back. */
async function settleConflict(keepOurs: boolean) {
  const saved = await readIfThere(useDraft.getState().path);
  useFiles.setState({ saved });
  if (keepOurs) await save();
  else if (saved) setText(saved.text);
}

async function write(): Promise<boolean> {
  const { path, text } = useDraft.getState();
  try {
    const { revision } = await api.save(path, text, useFiles.getState().saved?.revision);
    if (useDraft.getState().path === path) useFiles.setState({ saved: { text, revision } });
    return true;
  } catch (error) {
    const settle = (keepOurs: boolean) => () =>
      void settleConflict(keepOurs).catch(complain("Not saved"));
    if (error instanceof Refusal && error.status === 409)
      notify({
        title: "Not saved",
        detail: error.message,
        actions: [
          { label: "Load theirs", act: settle(false) },
          { label: "Overwrite", act: settle(true) },
        ],
      });
    else complain("Not saved")(error);
    return false;
  }
}

let lastSave = Promise.resolve(true);

/** One at a time, as each needs the revision that the last one made. */
export const save = () => (lastSave = lastSave.then(write));
