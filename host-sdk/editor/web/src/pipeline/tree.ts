// Changes to a YAML tree by path, which keep the comments and styles that are there.
import {
  Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  type Node,
  Scalar,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { isRecord, type Path, valueAt } from "../api/json";
import { print, readValue } from "./text";

const SECTIONS = [
  ...["name", "description", "inputs", "providers", "mcpServers", "tools"],
  ...["nodes", "outputs"],
];

/** A new top-level key goes where a reader expects it, and any other at the end. */
function put(doc: Document, parent: YAMLMap | YAMLSeq, key: string | number, node: Node) {
  if (!parent.items.length) parent.flow = false;
  if (!isMap(parent) || parent.has(key)) return parent.set(key, node);
  const rank = (name: unknown) => SECTIONS.indexOf(String(name));
  const next =
    parent === doc.contents ? parent.items.findIndex((pair) => rank(pair.key) > rank(key)) : -1;
  const pair = doc.createPair(key, node);
  const first = parent.items[0]?.key;
  if (next === 0 && isNode(first)) {
    pair.key.commentBefore = first.commentBefore; // it is the file's heading
    first.commentBefore = undefined;
  }
  parent.items.splice(next < 0 ? parent.items.length : next, 0, pair);
}

/**
 * The collection at a path, made if it is missing. What an alias or a merge key stands for is
 * copied first, so that a change here shows nowhere else.
 */
function open(doc: Document, path: Path, isList: boolean): YAMLMap | YAMLSeq {
  if (!isCollection(doc.contents)) doc.contents = doc.createNode({});
  let at = doc.contents;
  path.forEach((key, depth) => {
    let child: unknown = at.get(key, true);
    if (!isCollection(child)) {
      const shared = isAlias(child) ? child.resolve(doc)?.clone() : undefined;
      const merged = valueAt(readValue(doc), path.slice(0, depth + 1));
      const wantsList = depth + 1 < path.length ? typeof path[depth + 1] === "number" : isList;
      const made = isCollection(shared)
        ? shared
        : doc.createNode(isRecord(merged) || Array.isArray(merged) ? merged : wantsList ? [] : {});
      made.anchor = undefined;
      put(doc, at, key, (child = made));
    }
    at = child as YAMLMap | YAMLSeq;
  });
  return at;
}

export function setAt(doc: Document, path: Path, value: unknown, flow = false) {
  const key = path.at(-1) ?? "";
  const parent = open(doc, path.slice(0, -1), typeof key === "number");
  const old: unknown = parent.get(key, true);
  const node: Node = isNode(value) ? value : doc.createNode(value, { flow });
  if (isNode(old)) {
    node.comment ??= old.comment;
    node.commentBefore ??= old.commentBefore;
    node.spaceBefore = old.spaceBefore;
    if (!isAlias(old) && !isAlias(node)) node.anchor = old.anchor;
  }
  if (isScalar(node) && typeof node.value === "string" && !isNode(value)) {
    const wasText = isScalar(old) && typeof old.value === "string";
    if (node.value.includes("\n")) node.type = Scalar.BLOCK_LITERAL;
    else if (wasText && old.value !== "") node.type = old.type;
  }
  put(doc, parent, key, node);
}

export function removeAt(doc: Document, path: Path) {
  if (valueAt(readValue(doc), path) === undefined) return;
  const parent = open(doc, path.slice(0, -1), false);
  parent.delete(path.at(-1));
  // An empty `nodes` must stay, and so must a named entry such as a provider.
  const isClutter = path.length === 2 ? path[0] !== "nodes" : path.length > 3;
  if (!parent.items.length && isClutter && typeof path.at(-2) === "string")
    removeAt(doc, path.slice(0, -1));
}

export function renameKey(doc: Document, path: Path, name: string) {
  const parent = open(doc, path.slice(0, -1), false);
  const pair = isMap(parent) && parent.items.find(({ key }) => String(key) === path.at(-1));
  if (pair && isScalar(pair.key)) pair.key.value = name;
}

/** The YAML for one value, with its digits as they were written. */
export function sourceAt(doc: Document, path: Path): string {
  const written: unknown = doc.getIn(path, true);
  const node = isAlias(written) ? written.resolve(doc) : written;
  const value = valueAt(readValue(doc), path);
  if (value === undefined) return "";
  let hasAlias = false;
  if (isNode(node)) visit(node, { Alias: () => void (hasAlias = true) });
  const part = new Document(null, { schema: doc.schema });
  part.contents = isNode(node) && !hasAlias ? (node.clone() as Node) : part.createNode(value);
  Object.assign(part.contents, { anchor: undefined, comment: undefined, spaceBefore: false });
  return print(part).trimEnd();
}

export function freshName(base: string, taken: readonly string[]): string {
  let name = base;
  for (let number = 2; taken.includes(name); number++) name = `${base}${number}`;
  return name;
}
