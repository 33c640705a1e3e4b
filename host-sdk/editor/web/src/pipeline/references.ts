// Finding and writing `${node.port.field}`. Whether a reference is sound is the server's to say.
import { isRecord, type Path, startsWith } from "../api/json";

const NAME = String.raw`[A-Za-z_\u0080-\uffff][\w\u0080-\uffff-]*`;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const STEP = String.raw`\.([\w\u0080-\uffff-]+)|\[\s*(\d+|${QUOTED})\s*\]`;
const TERM = new RegExp(`${QUOTED}|\\d[\\w.]*|(${NAME})((?:${STEP})*)`, "g");
const REFERENCE = new RegExp(String.raw`\$\$\{|\$\{((?:${QUOTED}|[^}"'])*)\}`, "g");
const RESERVED = ["env", "inputs", "args", "item", "true", "false", "null"];

const isName = (text: string) => new RegExp(`^${NAME}$`).test(text);
export const isNodeId = (text: string) => isName(text) && !RESERVED.includes(text);

function readStep([, name, bracketed = ""]: RegExpMatchArray): string | number {
  if (name) return name;
  if (bracketed.startsWith("'")) return bracketed.slice(1, -1);
  try {
    return JSON.parse(bracketed) as string | number;
  } catch {
    return bracketed;
  }
}

const readTerm = (root: string, steps: string): Path => [
  root,
  ...[...steps.matchAll(new RegExp(STEP, "g"))].map(readStep),
];

export const writeTerm = (path: Path): string =>
  path
    .map((step, i) =>
      typeof step === "string" && isName(step)
        ? (i ? "." : "") + step
        : `[${JSON.stringify(step)}]`,
    )
    .join("");

export const writeReference = (path: Path) => `\${${writeTerm(path)}}`;

/** The terms of a reference without its braces, as in a key of `when`. */
export const termsOf = (bare: string): Path[] =>
  [...bare.matchAll(TERM)].flatMap(([, root, steps]) =>
    root ? [readTerm(root, steps ?? "")] : [],
  );

export const termsIn = (text: string): Path[] =>
  [...text.matchAll(REFERENCE)].flatMap(([, bare]) => termsOf(bare ?? ""));

export const isOneReference = (text: string) =>
  text.startsWith("${") && text.match(REFERENCE)?.[0] === text;

export const moveTerms = (bare: string, from: Path, to: Path): string =>
  bare.replace(TERM, (written, root?: string, steps?: string) => {
    const path = root ? readTerm(root, steps ?? "") : [];
    return startsWith(path, from) ? writeTerm([...to, ...path.slice(from.length)]) : written;
  });

export const moveReferences = (text: string, from: Path, to: Path): string =>
  text.replace(REFERENCE, (written, bare?: string) =>
    bare ? `\${${moveTerms(bare, from, to)}}` : written,
  );

/** Takes out each term that is `path`. A reference with other terms after `??` keeps those. */
export const dropReferences = (text: string, path: Path): string =>
  text.replace(REFERENCE, (written, bare?: string) => {
    const choices = bare?.match(new RegExp(`(?:${QUOTED}|[^?"'])+`, "g")) ?? [];
    const kept = choices.filter((one) => writeTerm(termsOf(one)[0] ?? []) !== writeTerm(path));
    if (kept.length === choices.length) return written;
    return kept.length ? `\${${kept.join("??").trim()}}` : "";
  });

/** Each string within a value, with its path. */
export function* stringsIn(value: unknown, path: Path): Generator<[string, Path]> {
  if (typeof value === "string") yield [value, path];
  else if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* stringsIn(item, [...path, index]);
  else if (isRecord(value))
    for (const [key, item] of Object.entries(value)) yield* stringsIn(item, [...path, key]);
}
