// JSON in which a number that a double would alter is kept as it was written.

declare global {
  interface JSON {
    rawJSON(text: string): object;
  }
}

const EXACT_DIGITS = 15;

export function parseExact(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    const source = context?.source ?? "";
    const fits = source.replace(/\D/g, "").replace(/^0+/, "").length <= EXACT_DIGITS;
    const altered = typeof value === "number" && !(fits && Number.isFinite(value));
    return altered && String(value) !== source ? JSON.rawJSON(source) : value;
  });
}

/** A kept number is an object too, but one with no prototype. */
export const isRecord = (value: unknown): value is Record<string, unknown> =>
  value instanceof Object && !Array.isArray(value);

export type Path = readonly (string | number)[];

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      typeof value === "object" && value !== null && Object.hasOwn(value, key)
        ? (value as Record<string, unknown>)[key]
        : undefined,
    root,
  );
}

export function entriesAt(root: unknown, path: Path): [string, unknown][] {
  const value = valueAt(root, path);
  return isRecord(value) ? Object.entries(value) : [];
}

export const keysAt = (root: unknown, path: Path) => entriesAt(root, path).map(([key]) => key);

export function stringAt(root: unknown, path: Path): string {
  const value = valueAt(root, path);
  return typeof value === "string" ? value : "";
}

export const startsWith = (path: Path, prefix: Path) =>
  prefix.length <= path.length && prefix.every((key, i) => String(key) === String(path[i]));

export const samePath = (a: Path, b: Path) => a.length === b.length && startsWith(a, b);

export const readPointer = (pointer: string): string[] =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

/** Text as it is; any other value as JSON on one line. */
export const inline = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value);
