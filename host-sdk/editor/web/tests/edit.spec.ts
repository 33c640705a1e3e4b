import { expect } from "@playwright/test";
import { test } from "./editor";
import { SUPPORT } from "./support";

test("renaming follows every reference and changes nothing else", async ({ page, editor }) => {
  await editor.open(SUPPORT);
  await editor.select("triage");
  await editor.box("Field name").first().fill("gist");
  await editor.box("Name").fill("sort");
  await page.keyboard.press("Enter");
  await expect(editor.port("sort.output.gist")).toBeVisible();
  await editor.save();
  const saved = editor.read();
  expect(saved).toContain("enum: [low, high]}   # for the pager");
  const renamed = SUPPORT.replaceAll("triage", "sort").replaceAll("summary", "gist");
  expect(saved.replace(/\s+/g, " ")).toBe(renamed.replace(/\s+/g, " "));
});

test("removing is undone and redone", async ({ page, editor }) => {
  await editor.open(SUPPORT);
  await expect(editor.wires()).toHaveCount(6);
  await editor.select("reply");
  await page.keyboard.press("Delete");
  await expect(editor.wires()).toHaveCount(4);
  await page.getByLabel("Wire from inputs.ticket").press("Enter");
  await page.keyboard.press("Delete");
  await expect(editor.wires()).toHaveCount(3);
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+z");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await page.keyboard.press("Control+Shift+z");
  await expect(editor.card("reply")).toHaveCount(0);
});

test("a wire that would close a cycle is refused", async ({ page, editor }) => {
  await editor.open(SUPPORT);
  await editor.wire("reply.output.body", "nodes.triage.with.input");
  await expect(page.getByRole("alert")).toContainText("cycle");
});

test("a file that was changed elsewhere is not overwritten unasked", async ({ page, editor }) => {
  await editor.open("nodes: {}\n");
  await editor.box("name").fill("ours");
  editor.write("pipeline.yaml", "name: theirs\nnodes: {}\n");
  await editor.button("Save").click();
  await expect(page.getByRole("alert")).toContainText("changed elsewhere");
  expect(editor.read()).toContain("theirs");
  await editor.button("Load theirs").click();
  await expect(editor.box("name")).toHaveValue("theirs");
  await editor.button("Undo").click();
  await editor.save();
  expect(editor.read()).toContain("ours");
});

test("a key stays out of the page and in the file", async ({ page, editor }) => {
  await editor.open("providers:\n  main: {type: openai, apiKey: sk-test-4f9a1c77e2}\nnodes: {}\n");
  await editor.button("main").click();
  await expect(editor.box("apiKey")).toHaveValue(/^hidden-key-/);
  await page.getByText("Limits, prices").click();
  await editor.box("maxRetries").pressSequentially("10");
  await editor.save();
  expect(editor.read()).toContain("{type: openai, apiKey: sk-test-4f9a1c77e2, maxRetries: 10}");
});

test("a file that does not parse is mended in the source", async ({ page, editor }) => {
  await editor.open("nodes: [\n");
  await expect(page.locator(".problems")).toContainText("pipeline.yaml:");
  await editor.box("Source").fill("nodes: {a: {uses: core/value, with: {value: 1}}}");
  await page.getByRole("tab", { name: "Canvas" }).click();
  await expect(editor.card("a")).toBeVisible();
});

test("unsaved work is not dropped for another file", async ({ page, editor }) => {
  await editor.open("nodes: {}\n");
  await editor.box("name").fill("first");
  await editor.button("pipeline.yaml").click();
  await page.keyboard.type("second\n");
  await editor.button("Save and open").click();
  await expect(editor.button("second.yaml")).toBeVisible();
  expect(editor.read()).toBe("name: first\nnodes: {}\n");
});

test("a JSON file stays JSON, with every digit", async ({ editor }) => {
  const text = '{\n\t"nodes": {},\n\t"outputs": {\n\t\t"n": 12345678901234567890\n\t}\n}\n';
  await editor.open(text, "p.json");
  await editor.box("name").fill("big");
  await editor.save();
  expect(editor.read("p.json")).toBe(text.replace("{", '{\n\t"name": "big",'));
});

test("a wire let go over a node offers its folded inputs", async ({ page, editor }) => {
  await editor.open(SUPPORT);
  await editor.port("triage.output.summary").locator(".react-flow__handle").hover();
  await page.mouse.down();
  await editor.card("reply").locator(".card-title").hover();
  await page.mouse.up();
  await page.getByRole("menuitem", { name: "systemPrompt" }).click();
  await expect(editor.port("nodes.reply.with.systemPrompt")).toBeVisible();
});

test("a text that is cleared and typed anew keeps its place and comments", async ({ editor }) => {
  const text =
    "nodes:\n  a:\n    uses: file/read\n    with:\n      format: text\n      # where\n      path: old # why\n    onError: continue\n";
  await editor.open(text);
  await editor.select("a");
  await editor.box("path").clear();
  await editor.box("path").pressSequentially("new");
  await editor.save();
  expect(editor.read()).toBe(text.replace("old", "new"));
});
