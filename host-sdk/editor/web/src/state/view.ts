// What is shown, as opposed to what is edited.
import { create } from "zustand";
import type { Path } from "../api/json";

export type Theme = "light" | "dark";

interface View {
  /** [] is the pipeline itself; else ["inputs"], ["outputs"], or a section and a name. */
  selection: Path;
  inspectorTab: "settings" | "run";
  dockTab?: "run" | "problems";
  showsSource: boolean;
  theme: Theme;
}

function firstTheme(): Theme {
  const chosen = localStorage.getItem("theme");
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  return (chosen ? chosen === "dark" : prefersDark) ? "dark" : "light";
}

export const useView = create<View>(() => ({
  selection: [],
  inspectorTab: "settings",
  showsSource: false,
  theme: firstTheme(),
}));

export const select = (selection: Path, inspectorTab = useView.getState().inspectorTab) =>
  useView.setState({ selection, inspectorTab });

export function toggleTheme() {
  const theme = useView.getState().theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", theme);
  useView.setState({ theme });
}
