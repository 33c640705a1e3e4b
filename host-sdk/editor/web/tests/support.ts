// A pipeline with most of what the editor shows, and a model's answers for it.
import { readFileSync } from "node:fs";
import { answer, type Turn } from "./model";

export const SUPPORT = readFileSync(new URL("support.yaml", import.meta.url), "utf8");
export const TICKET = "Order 1042 was charged to my card twice. Please fix this today.";

export const LOOK_UP: Turn = { tool: "lookup_order", text: '{"id":"1042"}' };
export const TRIAGE = { summary: "Charged twice for order 1042", priority: "high", refund: 49.9 };
export const REPLY = answer({
  subject: "Your refund for order 1042",
  body: "We charged you twice, and we are sorry. 49.90 euros are on their way back to your card.",
});
