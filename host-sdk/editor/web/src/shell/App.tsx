import { ReactFlowProvider } from "@xyflow/react";
import { useLayoutEffect } from "react";
import { Canvas } from "../canvas/Canvas";
import { Inspector } from "../inspector/Inspector";
import { duplicateSelected, removeSelected } from "../state/actions";
import { redo, undo, useDraft } from "../state/draft";
import { save } from "../state/files";
import { notify } from "../state/notice";
import { startRun } from "../state/run";
import { useView } from "../state/view";
import { Dock } from "./Dock";
import { NoticeView } from "./NoticeView";
import { Sidebar } from "./Sidebar";
import { SourceView } from "./SourceView";
import { Toolbar } from "./Toolbar";
import { useShortcut } from "./useShortcut";

function Workbench() {
  const path = useDraft((draft) => draft.path);
  const isBroken = useDraft((draft) => draft.pipeline === undefined);
  const showsSource = useView((view) => view.showsSource);
  useShortcut(["Ctrl+s"], save);
  useShortcut(["Ctrl+Enter"], startRun);
  useShortcut(["Ctrl+z"], undo);
  useShortcut(["Ctrl+Shift+z", "Ctrl+y"], redo);
  useShortcut(["Ctrl+d"], duplicateSelected);
  useShortcut(["Delete", "Backspace"], removeSelected);
  useShortcut(["Escape"], notify);
  useLayoutEffect(() => {
    if (isBroken) useView.setState({ showsSource: true, dockTab: "problems" });
  }, [isBroken]);

  return (
    <div className="workbench">
      <Toolbar />
      <Sidebar />
      <main>
        {showsSource || isBroken ? (
          <SourceView />
        ) : (
          <ReactFlowProvider key={path}>
            <Canvas />
          </ReactFlowProvider>
        )}
        <Dock />
      </main>
      <Inspector />
    </div>
  );
}

export function App() {
  const isOpen = useDraft((draft) => draft.path !== "");
  const theme = useView((view) => view.theme);
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme;
  }, [theme]);
  return (
    <>
      {isOpen && <Workbench />}
      <NoticeView />
    </>
  );
}
