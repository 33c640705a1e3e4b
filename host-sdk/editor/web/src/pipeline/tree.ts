// Changes to a YAML tree by path, which keep the comments and styles that are there.
import {
  Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Scalar,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { type Path, valueAt } from "../api/json";
import { print, readValue } from "./text";

const SECTIONS = [
  ...["name", "description", "inputs", "providers", "mcpServers", "tools"],
  ...["nodes", "outputs"],
];

const isMergeKey = (key: unknown) => isScalar(key) && key.source === "<<";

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

/** The node at a path, through aliases and merge keys. */
function nodeAt(doc: Document, path: Path, start: unknown = doc.contents): unknown {
  const node = isAlias(start) ? start.resolve(doc) : start;
  const [key, ...rest] = path;
  if (key === undefined) return node;
  if (!isCollection(node)) return undefined;
  if (node.has(key)) return nodeAt(doc, rest, node.get(key, true) ?? null);
  const merged = isMap(node) && node.items.find((pair) => isMergeKey(pair.key))?.value;
  const sources = isSeq(merged) ? merged.items : merged ? [merged] : [];
  return sources.map((source) => nodeAt(doc, path, source)).find(Boolean);
}

/** A copy with no anchors, as a second anchor of one name would take over the aliases below it. */
export function copyOf(node: Node): Node {
  const copy = node.clone() as Node;
  visit(copy, { Value: (_, inner) => void (inner.anchor = undefined) });
  return copy;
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
      const shared = nodeAt(doc, path.slice(0, depth + 1));
      const wantsList = depth + 1 < path.length ? typeof path[depth + 1] === "number" : isList;
      const made = isCollection(shared) ? copyOf(shared) : doc.createNode(wantsList ? [] : {});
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

const joined = (...comments: (string | null | undefined)[]) =>
  comments.filter(Boolean).join("\n") || undefined;

/** The comment above the file's first key is its heading, and stays when that key goes. */
function handOnHeading(root: YAMLMap | YAMLSeq, key: unknown) {
  const [first, second] = isMap(root) ? root.items.map((pair) => pair.key) : [];
  if (isScalar(first) && first.value === key && isNode(second))
    second.commentBefore = joined(first.commentBefore, second.commentBefore);
}

export function removeAt(doc: Document, path: Path) {
  if (valueAt(readValue(doc), path) === undefined) return;
  const parent = open(doc, path.slice(0, -1), false);
  if (path.length === 1) handOnHeading(parent, path[0]);
  parent.delete(path.at(-1));
  // An empty `nodes` must stay, and so must a named entry such as a provider.
  const isClutter = path.length === 2 ? path[0] !== "nodes" : path.length > 3;
  if (!parent.items.length && !parent.comment && isClutter && typeof path.at(-2) === "string")
    removeAt(doc, path.slice(0, -1));
}

export function renameKey(doc: Document, path: Path, name: string) {
  const parent = open(doc, path.slice(0, -1), false);
  const pair = isMap(parent) && parent.items.find(({ key }) => String(key) === path.at(-1));
  if (pair && isScalar(pair.key)) pair.key.value = name;
}

/** A copy that stands alone, with each alias replaced by what it stands for. */
function writtenOut(doc: Document, original: Node, within: Node[] = []): Node {
  const targets: (Node | undefined)[] = [];
  visit(original, { Alias: (_, alias) => void targets.push(alias.resolve(doc)) });
  const copy = copyOf(original);
  visit(copy, {
    Alias() {
      const target = targets.shift();
      const isCycle = !target || within.includes(target);
      return isCycle ? new Scalar(null) : writtenOut(doc, target, [...within, target]);
    },
  });
  return copy;
}

/** The YAML for one value, with its digits as they were written. */
export function sourceAt(doc: Document, path: Path): string {
  const node = nodeAt(doc, path);
  if (!isNode(node) || readValue(doc) === undefined) return "";
  const part = new Document(null, { schema: doc.schema });
  part.contents = writtenOut(doc, node);
  Object.assign(part.contents, { comment: undefined, spaceBefore: false });
  return print(part).trimEnd();
}

export function freshName(base: string, taken: readonly string[]): string {
  let name = base;
  for (let number = 2; taken.includes(name); number++) name = `${base}${number}`;
  return name;
}
