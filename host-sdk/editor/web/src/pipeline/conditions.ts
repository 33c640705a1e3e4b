// A line of `when`, as a comparison and what is compared with.
import { inline, isRecord, keysAt, type Path, valueAt } from "../api/json";

export interface Comparison {
  words: string;
  /** Where the operand stands within the line's value. */
  operand: Path;
  takes: "value" | "number" | "list" | "schema";
}

const IS: Comparison = { words: "is", operand: [], takes: "value" };
const ONE_OF: Comparison = { words: "is one of", operand: [], takes: "list" };
const PASSES: Comparison = { words: "passes", operand: [], takes: "schema" };

export const COMPARISONS: readonly Comparison[] = [
  IS,
  { words: "is not", operand: ["not", "const"], takes: "value" },
  ONE_OF,
  { words: "≥", operand: ["minimum"], takes: "number" },
  { words: ">", operand: ["exclusiveMinimum"], takes: "number" },
  { words: "≤", operand: ["maximum"], takes: "number" },
  { words: "<", operand: ["exclusiveMaximum"], takes: "number" },
  PASSES,
];

export function comparisonOf(line: unknown): Comparison {
  if (!isRecord(line)) return Array.isArray(line) ? ONE_OF : IS;
  const isAllOfIt = ({ operand }: Comparison) =>
    operand.length > 0 &&
    operand.every((key, depth) => keysAt(line, operand.slice(0, depth)).join() === key);
  return COMPARISONS.find(isAllOfIt) ?? PASSES;
}

/** The line for a comparison, which keeps the operand if it is of use. */
export function lineFor({ operand, takes }: Comparison, old: unknown): unknown {
  const [first = ""] = [old].flat().filter((item) => !isRecord(item));
  const value = {
    value: first,
    number: typeof first === "number" ? first : 0,
    list: [first],
    schema: { enum: [first] },
  }[takes];
  return operand.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value);
}

/** The values of a type such as `bool` or `"low" | "high"`; undefined if they are not few. */
export function valuesOf(type: string): unknown[] | undefined {
  if (type === "bool") return [true, false];
  try {
    return type.startsWith('"')
      ? type.split(" | ").map((one): unknown => JSON.parse(one))
      : undefined;
  } catch {
    return undefined; // a long list is cut short
  }
}

/** Such as "team is billing". */
export function describeCondition(subject: string, line: unknown): string {
  const { words, operand } = comparisonOf(line);
  return `${subject.split(".").at(-1)} ${words} ${inline(valueAt(line, operand))}`;
}
