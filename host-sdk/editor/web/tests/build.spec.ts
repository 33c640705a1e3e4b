import { expect } from "@playwright/test";
import { test } from "./editor";
import { answer } from "./model";

test("a pipeline is built from an empty canvas, run, saved and reloaded", async ({
  page,
  editor,
  model,
}) => {
  await editor.open();

  await test.step("declare an input and a provider", async () => {
    await editor.select("Inputs");
    await editor.button("Add field").click();
    await page.keyboard.type("ticket");
    await expect(editor.port("inputs.ticket")).toContainText("string");
    await editor.button("Add provider").click();
    await editor.box("type").selectOption({ label: "openai-compatible" });
    await editor.box("model").fill("small");
    await editor.box("baseUrl").fill(model.url);
  });

  await test.step("each field becomes a typed port", async () => {
    await editor.button("ai/chat").click();
    await editor.button("Add field").click();
    await page.keyboard.type("refund");
    await expect(editor.port("chat.output.refund")).toContainText("string");
    await editor.box("Field type").selectOption({ label: "float" });
    await expect(editor.port("chat.output.refund")).toContainText("float");
  });

  await test.step("wire it", async () => {
    await editor.wire("inputs.ticket", "nodes.chat.with.input");
    await expect(editor.box("input")).toHaveValue("${inputs.ticket}");
    await editor.wire("chat.output.refund", "outputs");
    await expect(editor.wires()).toHaveCount(2);
  });

  await test.step("a wire that cannot fit is refused, with the reason", async () => {
    await editor.button("process/run").click();
    await editor.wire("chat.output.refund", "nodes.run.with.command");
    await expect(page.getByRole("alert")).toContainText("is a number, but must be an array");
    await expect(editor.wires()).toHaveCount(2);
    await editor.button("Dismiss").click();
    await editor.button("Delete").click();
  });

  await test.step("run it, and see a repair", async () => {
    model.script = [answer({ refund: "plenty" }), answer({ refund: 12.5 })];
    await page.getByRole("tab", { name: "Inputs and result" }).click();
    await editor.box("Value of ticket").fill("I was charged twice");
    await editor.button("Run").click();
    await expect(editor.port("outputs.refund")).toContainText("12.5");
    await expect(editor.card("chat")).toContainText("1 repair");
    await editor.select("chat");
    await expect(editor.inspector().locator(".repair")).toContainText("/refund must be a number");
  });

  await test.step("an error is shown on its node, and the model's markup stays text", async () => {
    const markup = "<img src=x onerror=alert(1)>";
    model.script = [answer({ refund: markup }), answer({ refund: markup })];
    await editor.button("Run").click();
    await expect(editor.card("chat")).toContainText("schema_mismatch");
    const error = page.getByRole("group", { name: "FunctionError" });
    await expect(error.getByRole("listitem")).toContainText("/refund");
    await expect(error.locator("pre")).toContainText(markup);
    await expect(page.locator('img[src="x"]')).toHaveCount(0);
  });

  await test.step("save, reload, and run the file with tenon run", async () => {
    await editor.save();
    await page.reload();
    await expect(editor.port("chat.output.refund")).toContainText("float");
    await expect(editor.wires()).toHaveCount(2);
    model.script = [answer({ refund: 3 })];
    const printed = await editor.tenon("run", "pipeline.yaml", "--set", "ticket=Hi");
    expect(JSON.parse(printed)).toEqual({ refund: 3 });
  });
});

test("a pipeline is built and run with no mouse", async ({ page, editor }) => {
  await editor.open("inputs: [{name: count, type: int, default: 7}]\nnodes: {}\n");
  await page.keyboard.press("/");
  await page.keyboard.type("core/v\n");
  await expect(editor.box("value")).toBeFocused();
  await page.keyboard.type("${cou\n");
  await expect(editor.wires()).toHaveCount(1);
  await page.keyboard.press("Control+Enter");
  await expect(editor.port("value.value")).toContainText("7");
});

test("a tool is made in its form", async ({ page, editor }) => {
  await editor.open();
  await editor.button("Add tool").click();
  await editor.box("uses").selectOption({ label: "core/value" });
  await editor.button("Add field").click();
  await editor.box("value").fill("${args.field}");
  await editor.box("Field name").fill("id");
  await editor.box("Name").fill("lookup");
  await page.keyboard.press("Enter");
  await editor.save();
  expect(editor.read()).toBe(`tools:
  lookup:
    uses: core/value
    parameters:
      - {name: id, type: string, required: true}
    with:
      value: \${args.id}
nodes: {}
`);
});

test("the theme follows the system until it is switched", async ({ page, editor }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await editor.open();
  await expect(editor.inspector()).toHaveCSS("background-color", "rgb(23, 26, 33)");
  await editor.button("Switch theme").click();
  await page.reload();
  await expect(editor.inspector()).toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test.describe("with a third party's module", () => {
  test.use({ withExampleNode: true });

  test("its node has a place in the palette, ports and a form", async ({ editor }) => {
    await editor.open();
    await editor.button("acme/embeddings").click();
    await expect(editor.port("embeddings.reply")).toContainText("object");
    await expect(editor.port("nodes.embeddings.with.text")).toHaveAttribute("data-missing");
    await editor.box("text").fill("Hello");
    await expect(editor.port("nodes.embeddings.with.text")).not.toHaveAttribute("data-missing");
  });
});
