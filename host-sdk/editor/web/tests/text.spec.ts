// Edits to a pipeline's text, with no browser.
import { expect, test } from "@playwright/test";
import { copyEntry, moveAllReferences, removeEntry } from "../src/pipeline/entries";
import { termsIn, writeReference } from "../src/pipeline/references";
import { applyChange, type Change, parse } from "../src/pipeline/text";
import { removeAt, setAt, sourceAt } from "../src/pipeline/tree";
import { addWire } from "../src/pipeline/wires";

const set =
  (path: string, value: unknown): Change =>
  (doc) =>
    setAt(doc, path.split("."), value);

const cases: [name: string, before: string, change: Change, after: string][] = [
  [
    "comments",
    "# top\na: 1 # why\n\n# more\nb: 2\n",
    set("a", 3),
    "# top\na: 3 # why\n\n# more\nb: 2\n",
  ],
  ["spacing", "a:   { x: 1 }\nb: 1\nc: 1\n", set("c", 2), "a:   { x: 1 }\nb: 1\nc: 2\n"],
  ["deep indents", "a:\n    b: 1\n    c: 1\n", set("a.c", 2), "a:\n    b: 1\n    c: 2\n"],
  ["flush lists", "a:\n- x\nb: 1\n", set("b", 2), "a:\n- x\nb: 2\n"],
  ["a BOM and CRLF", "\uFEFFa: 1\r\nb: 1\r\n", set("b", 2), "\uFEFFa: 1\r\nb: 2\r\n"],
  ["digits", "{a: 12345678901234567890, b: 1}\n", set("b", 2), "{a: 12345678901234567890, b: 2}\n"],
  ["text that looks like a number", "a: x\n", set("a", "007"), 'a: "007"\n'],
  ["a pasted line separator", "a: x\n", set("a", "b\u2028c"), 'a: "b\\u2028c"\n'],
  ["an alias's original", "a: &s {x: 1}\nb: *s\n", set("b.x", 2), "a: &s {x: 1}\nb: {x: 2}\n"],
  ["a reference in a flow map", "a: {b: x}\n", set("a.b", "${c.d}"), 'a: {b: "${c.d}"}\n'],
  [
    "a prompt that is wired",
    "a: Sum up\n",
    (doc) => addWire(doc, ["b", "c d"], ["a"]),
    'a: Sum up ${b["c d"]}\n',
  ],
  [
    "literals when renaming",
    "x: a $${a.b} ${ab.b ?? a.b ?? 'a.b'}\n",
    (doc) => moveAllReferences(doc, ["a"], ["z"]),
    "x: a $${a.b} ${ab.b ?? z.b ?? 'a.b'}\n",
  ],
  [
    "a fallback when its node goes",
    "nodes:\n  a: {}\noutputs:\n  x: ${a.v ?? 1}\n",
    (doc) => removeEntry(doc, ["nodes", "a"]),
    "nodes: {}\noutputs:\n  x: ${1}\n",
  ],
  ["the comment at the top", "# top\nnodes: {}\n", set("name", "n"), "# top\nname: n\nnodes: {}\n"],
  [
    "the heading when the first key goes",
    "# top\nname: n\nnodes: {}\n",
    (doc) => removeAt(doc, ["name"]),
    "# top\nnodes: {}\n",
  ],
  [
    "the digits that a merge key brings",
    "a: &s {y: {z: 12345678901234567890}}\nb:\n  <<: *s\n",
    set("b.y.w", 2),
    "a: &s {y: {z: 12345678901234567890}}\nb:\n  <<: *s\n  y: {z: 12345678901234567890, w: 2}\n",
  ],
  [
    "an anchor with its first owner",
    "n:\n  a: {x: &s 1}\nz: *s\n",
    (doc) => copyEntry(doc, ["n", "a"], "b"),
    "n:\n  a: {x: &s 1}\n  b: {x: 1}\nz: *s\n",
  ],
  [
    "a text or a list whose node goes",
    "nodes:\n  a: {}\n  b:\n    with:\n      p: rm ${a.x}/y\n      q: [rm, '${a.x}']\n      r: ${a.x}\n",
    (doc) => removeEntry(doc, ["nodes", "a"]),
    "nodes:\n  b:\n    with:\n      p: rm ${a.x}/y\n      q: [rm, '${a.x}']\n",
  ],
];

for (const [name, before, change, after] of cases)
  test(`an edit keeps ${name}`, () => expect(applyChange("p.yaml", before, change)).toBe(after));

test("an edit keeps the order and the digits of a JSON file", () => {
  const text = '{\n  "a": {"x": 1.10, "404": [], "200": null},\n  "n": 0,\n  "b": 1\n}\n';
  expect(applyChange("p.json", text, set("b", 2))).toBe(text.replace('"b": 1', '"b": 2'));
  expect(applyChange("p.json", text, set("a.y", 2)).replace(/\s/g, "")).toContain(
    '{"x":1.10,"404":[],"200":null,"y":2}',
  );
});

test("a value is shown with its aliases written out, to the digit", () => {
  const doc = parse("a: &s 12345678901234567890\nb: &t {x: [*s]}\nc: {<<: *t}\n");
  expect(sourceAt(doc, ["c", "x"])).toBe("[12345678901234567890]");
});

test("any path is read back from its reference", () => {
  const steps = ["a", "b-c", "é", "x y", 'q"}', "'", "??", "${", "\\", "7", 0, 12];
  for (const first of steps)
    for (const second of steps) {
      const path = ["node", first, second];
      expect(termsIn(`see ${writeReference(path)}.`)).toEqual([path]);
    }
});
