// The inputs of a run, from what was typed for each.
import { parseExact, stringAt, valueAt } from "../api/json";
import type { Port } from "../api/types";

export const takesText = (port: Port) => port.type === "string" || port.type.startsWith('"');

/** From a field list or a JSON Schema. */
export function defaultOf(pipeline: unknown, name: string): unknown {
  const inputs = valueAt(pipeline, ["inputs"]);
  const field: unknown = Array.isArray(inputs)
    ? inputs.find((item) => stringAt(item, ["name"]) === name)
    : valueAt(inputs, ["properties", name]);
  return valueAt(field, ["default"]);
}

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
