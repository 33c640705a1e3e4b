import { Moon, Play, Redo2, Square, Sun, Undo2 } from "lucide-react";
import { redo, undo, useDraft } from "../state/draft";
import { save, useFiles } from "../state/files";
import { cancelRun, startRun, useRun } from "../state/run";
import { toggleTheme, useView } from "../state/view";
import { IconButton } from "../ui/IconButton";
import { Tabs } from "../ui/Tabs";
import { FileMenu } from "./FileMenu";

export function Toolbar() {
  const { text, past, future } = useDraft();
  const { theme, showsSource } = useView();
  const isSaved = useFiles((files) => files.saved?.text === text);
  const isRunning = useRun((run) => run.connection !== undefined);
  return (
    <header className="toolbar">
      <div>
        <img src="/icon.svg" alt="" width={22} height={22} />
        <h1>Tenon</h1>
        <FileMenu />
        <span className="save-state" data-saved={isSaved}>
          {isSaved ? "Saved" : "Unsaved"}
        </span>
      </div>
      <Tabs
        tabs={[
          ["canvas", "Canvas"],
          ["source", "Source"],
        ]}
        chosen={showsSource ? "source" : "canvas"}
        choose={(tab) => useView.setState({ showsSource: tab === "source" })}
      />
      <div>
        <IconButton icon={Undo2} label="Undo" disabled={!past.length} onClick={undo} />
        <IconButton icon={Redo2} label="Redo" disabled={!future.length} onClick={redo} />
        <IconButton
          icon={theme === "dark" ? Sun : Moon}
          label="Switch theme"
          onClick={toggleTheme}
        />
        <button className="button" disabled={isSaved} onClick={() => void save()}>
          Save
        </button>
        <button className="button primary" onClick={isRunning ? cancelRun : () => void startRun()}>
          {isRunning ? <Square size={12} /> : <Play size={12} />}
          {isRunning ? "Stop" : "Run"}
        </button>
      </div>
    </header>
  );
}
