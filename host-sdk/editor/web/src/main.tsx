import "@xyflow/react/dist/style.css";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/canvas.css";
import "./styles/forms.css";
import "./styles/run.css";
import { createRoot } from "react-dom/client";
import { App } from "./shell/App";
import { boot } from "./state/files";
import { complain } from "./state/notice";

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);

if ("rawJSON" in JSON) boot().catch(complain("Could not start the editor"));
else complain("This browser is too old")("The editor needs JSON.rawJSON, to show numbers exactly.");

// Pasting a new server's address over the old one changes only the fragment.
addEventListener("hashchange", () => location.reload());
