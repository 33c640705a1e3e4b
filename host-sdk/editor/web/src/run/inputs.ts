// The inputs of a run, from what was typed for each.
import { parseExact } from "../api/json";
import type { Port } from "../api/types";

export const takesText = (port: Port) => port.type === "string" || port.type.startsWith('"');

/** What is not JSON goes as text, and the server says so if that will not do. */
function readInput(port: Port, typed: string): unknown {
  try {
    return takesText(port) ? typed : parseExact(typed);
  } catch {
    return typed;
  }
}

export const readInputs = (ports: readonly Port[], typed: ReadonlyMap<string, string>) =>
  Object.fromEntries(
    ports.flatMap((port) => {
      const text = typed.get(port.name);
      return text ? [[port.name, readInput(port, text)]] : [];
    }),
  );
