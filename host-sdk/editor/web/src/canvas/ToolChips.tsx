import { Wrench } from "lucide-react";
import type { Step } from "../api/types";

const covers = (pattern: string, tool: string) =>
  pattern.endsWith("*") ? tool.startsWith(pattern.slice(0, -1)) : tool === pattern;

/** The tools that an agent may call. Each lights up once it is called. */
export function ToolChips({ tools, steps }: { tools: string[]; steps: Step[] }) {
  if (!tools.length) return null;
  return (
    <div className="tool-chips">
      {tools.map((name) => (
        <span
          key={name}
          data-called={steps.some((s) => s.event === "tool_call" && covers(name, s.tool))}
        >
          <Wrench size={10} />
          {name}
        </span>
      ))}
    </div>
  );
}
