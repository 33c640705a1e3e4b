import { type Path, stringAt, valueAt } from "../api/json";
import type { Check, Port } from "../api/types";
import { writeReference } from "../pipeline/references";

const OFFERS_SHOWN = 8;

interface Offer {
  reference: string;
  type: string;
}

const offersOf = (ports: Port[], under: Path): Offer[] =>
  ports.flatMap(({ name, type, fields }) => [
    { reference: writeReference([...under, name]), type },
    ...offersOf(fields, [...under, name]),
  ]);

function parametersOf(pipeline: unknown, tool: Path): Port[] {
  const fields = valueAt(pipeline, [...tool, "parameters"]);
  return (Array.isArray(fields) ? fields : []).map((field) => ({
    name: stringAt(field, ["name"]),
    type: stringAt(field, ["type"]),
    fields: [],
  }));
}

/** The references that the value at `place` may hold. */
export function referencesAt(pipeline: unknown, check: Check, place: Path): Offer[] {
  const [section, owner] = place;
  const step = place.slice(0, 2);
  const offers: Offer[] = [];
  if (section === "tools") offers.push(...offersOf(parametersOf(pipeline, step), ["args"]));
  if (section === "nodes" && valueAt(pipeline, [...step, "forEach"]) && place[2] !== "forEach")
    offers.push({ reference: writeReference(["item"]), type: "" });
  if (section === "tools" || section === "nodes" || section === "outputs")
    offers.push(...offersOf(check.inputs, ["inputs"]));
  for (const [id, { outputs }] of Object.entries(check.nodes))
    if (section === "outputs" || (section === "nodes" && id !== owner))
      offers.push(...offersOf(outputs, [id]));
  return offers;
}

export const suggestReferences = (pipeline: unknown, check: Check, place: Path, typed: string) =>
  referencesAt(pipeline, check, place)
    .filter(({ reference }) => reference.toLowerCase().includes(typed.toLowerCase()))
    .slice(0, OFFERS_SHOWN);
