// A pipeline's text is the only truth. An edit parses it, changes the tree and writes it back, and
// what the edit did not touch stays as it was typed.
import { diff3Merge } from "node-diff3";
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isScalar,
  parseDocument,
  type ScalarTag,
  type Tags,
  type ToStringOptions,
  visit,
} from "yaml";

const BOM = "\uFEFF";
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;

/** The library would write a number from its nearest double. */
const keepDigits = (tags: Tags): Tags =>
  tags.map((tag) => {
    if (typeof tag === "string" || tag.collection || !/:(int|float)$/.test(tag.tag)) return tag;
    const stringify: ScalarTag["stringify"] = (node, ...rest) =>
      node.source ?? tag.stringify?.(node, ...rest) ?? String(node.value);
    return { ...tag, stringify };
  });

/** The runner's YAML reader refuses these, or takes them for line breaks, unless they are escaped. */
const UNPRINTABLE = /[\x7F-\x9F\u2028\u2029\uFFFE\uFFFF]/g;

const escapeUnprintable = (tags: Tags): Tags =>
  tags.map((tag) => {
    if (typeof tag === "string" || tag.collection || !tag.tag.endsWith(":str")) return tag;
    const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
    const stringify: ScalarTag["stringify"] = (node, ...rest) =>
      String(node.value).match(UNPRINTABLE)
        ? JSON.stringify(node.value).replace(UNPRINTABLE, escape)
        : (tag.stringify?.(node, ...rest) ?? "");
    return { ...tag, stringify };
  });

const customTags = (tags: Tags) => escapeUnprintable(keepDigits(tags));

export const parse = (text: string): Document =>
  parseDocument(text, { merge: true, stringKeys: true, customTags });

export const print = (doc: Document, style?: ToStringOptions) =>
  doc.toString({ lineWidth: 0, flowCollectionPadding: false, ...style });

/** Undefined if the text is not YAML. */
export function readValue(doc: Document): unknown {
  try {
    return doc.errors.length ? undefined : ((doc.toJS() as unknown) ?? {});
  } catch {
    return undefined; // an alias with no anchor
  }
}

/** JSON.stringify would round numbers, and put keys such as "404" first. */
function printJson(doc: Document, node: unknown, indent: string, margin = "\n"): string {
  if (isAlias(node)) return printJson(doc, node.resolve(doc), indent, margin);
  if (isScalar(node)) {
    const isNumber = typeof node.value === "number" && JSON_NUMBER.test(node.source ?? "");
    return (isNumber && node.source) || JSON.stringify(node.value);
  }
  if (!isCollection(node)) return JSON.stringify(node ?? null);
  const inner = (value: unknown) => printJson(doc, value, indent, margin + indent);
  const items = isMap(node)
    ? node.items.map(({ key, value }) => `${JSON.stringify(String(key))}: ${inner(value)}`)
    : node.items.map(inner);
  const lines =
    items.map((item) => margin + indent + item).join(",") + (items.length ? margin : "");
  return isMap(node) ? `{${lines}}` : `[${lines}]`;
}

/** What the document means, whatever its layout. */
function meaning(text: string): string {
  const doc = parse(text);
  const digits: unknown[] = [];
  visit(doc, {
    Scalar: (_, node) => void (typeof node.value === "number" && digits.push(node.source)),
  });
  return JSON.stringify([readValue(doc), digits]);
}

/** Printing changes spacing and folding everywhere. This carries over only the edit's own lines. */
function keepLayout(original: string, reprinted: string, edited: string): string {
  if (original === reprinted) return edited;
  const squeeze = (line: string) => line.replace(/(?<=\S) +/g, "");
  const typed = new Map(original.split("\n").map((line) => [squeeze(line), line]));
  const respaced = new Map(reprinted.split("\n").map((line) => [line, typed.get(squeeze(line))]));
  const linesOf = (text: string) => text.split("\n").map((line) => respaced.get(line) ?? line);
  const merged = diff3Merge(original.split("\n"), linesOf(reprinted), linesOf(edited))
    .flatMap((region) => region.ok ?? region.conflict?.b ?? [])
    .join("\n");
  return meaning(merged) === meaning(edited) ? merged : edited;
}

export type Change = (doc: Document) => void;

/** Throws if the text does not parse, or if the change would leave an alias without its anchor. */
export function applyChange(path: string, text: string, change: Change): string {
  const bom = text.startsWith(BOM) ? BOM : "";
  const plain = text.slice(bom.length).replaceAll("\r\n", "\n");
  const doc = parse(plain);
  if (doc.errors.length) throw new Error("Mend the syntax in the source first.");
  const indent = /^[ \t]+(?=[^\s#])/m.exec(plain)?.[0] ?? "  ";
  const style = { indent: indent.length, indentSeq: !/^( *)\w+:\n\1- /m.test(plain) };
  const write = () =>
    path.endsWith(".json") ? `${printJson(doc, doc.contents, indent)}\n` : print(doc, style);
  const before = write();
  change(doc);
  const after = write();
  if (after === before) return text;
  const result = bom + keepLayout(plain, before, after);
  return text.includes("\r\n") ? result.replaceAll("\n", "\r\n") : result;
}
