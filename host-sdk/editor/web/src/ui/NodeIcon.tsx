import {
  Bot,
  Braces,
  Cloud,
  FileText,
  Globe,
  LogIn,
  LogOut,
  type LucideIcon,
  Plug,
  Puzzle,
  Sparkles,
  SquareTerminal,
  Workflow,
  Wrench,
} from "lucide-react";

/** By a node type, its family, or a section of the file. Any other module gets a puzzle piece. */
const LOOKS = new Map<string, [LucideIcon, string]>([
  ["ai/agent", [Bot, "accent"]],
  ["ai", [Sparkles, "accent"]],
  ["core", [Braces, "any"]],
  ["file", [FileText, "bool"]],
  ["http", [Globe, "number"]],
  ["process", [SquareTerminal, "list"]],
  [".", [Workflow, "object"]],
  ["inputs", [LogIn, "text"]],
  ["outputs", [LogOut, "text"]],
  ["providers", [Cloud, "number"]],
  ["tools", [Wrench, "bool"]],
  ["mcpServers", [Plug, "object"]],
]);

export function NodeIcon({ uses }: { uses: string }) {
  const [Icon, tone] = LOOKS.get(uses) ?? LOOKS.get(uses.split("/")[0] ?? "") ?? [Puzzle, "object"];
  return (
    <span className={`node-icon tone-${tone}`}>
      <Icon />
    </span>
  );
}
