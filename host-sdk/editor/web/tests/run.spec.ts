import { expect } from "@playwright/test";
import { test } from "./editor";
import { answer } from "./model";
import { LOOK_UP, REPLY, SUPPORT, TICKET, TRIAGE } from "./support";

const HALF_SAID = { ...answer(TRIAGE), pauseAt: '{"summary":"Charged tw'.length };

test.beforeEach(async ({ page, editor }) => {
  await editor.open(SUPPORT, "support.yaml");
  await page.getByRole("tab", { name: "Inputs and result" }).click();
  await editor.box("Value of ticket").fill(TICKET);
  await editor.select("triage");
});

test("the answer fills in, and steps, tokens and cost are there", async ({
  page,
  editor,
  model,
}) => {
  model.script = [LOOK_UP, HALF_SAID, REPLY];
  await editor.button("Run").click();
  await expect(editor.port("triage.output.summary")).toHaveText("summaryCharged tw");
  await expect(editor.card("triage")).toHaveAttribute("data-status", "running");
  await expect(editor.inspector().locator(".tool_call")).toContainText(/1042.*49\.9/);
  model.resume();
  await expect(page.getByRole("status")).toHaveText(/3 model calls1,320 tokenscost 0\.0018$/);
  await expect(editor.port("triage.output.summary")).toContainText(TRIAGE.summary);
});

test("a node's ports are final once it ends, while the run goes on", async ({ editor, model }) => {
  model.script = [answer(TRIAGE), { ...REPLY, pauseAt: 1 }];
  await editor.button("Run").click();
  await expect(editor.card("reply")).toHaveAttribute("data-status", "running");
  await expect(editor.card("triage")).toHaveAttribute("data-provisional", "false");
  await expect(editor.port("escalate.value")).toContainText(String(TRIAGE.refund));
  await expect(editor.button("Stop")).toBeVisible();
});

test("a run is stopped", async ({ editor, model }) => {
  model.script = [HALF_SAID];
  await editor.button("Run").click();
  await expect(editor.port("triage.output.summary")).toContainText("Charged");
  await editor.button("Stop").click();
  await expect(editor.card("triage")).toContainText("cancelled");
  await expect(editor.port("triage.output.summary")).not.toContainText("Charged");
});

for (const [choice, seen] of [
  ["Approve", "paid"],
  ["Deny", "denied"],
] as const)
  test(`a tool waits for ${choice}`, async ({ editor, model }) => {
    model.script = [{ tool: "issue_refund", text: "{}" }, answer(TRIAGE), REPLY];
    await editor.button("Run").click();
    await editor.button(choice).click();
    await expect(editor.inspector().locator(".tool_call")).toContainText(seen);
  });

test("one node runs alone, and its numbers keep every digit", async ({ editor, model }) => {
  const text = '{"summary":"s","priority":"low","refund":12345678901234567890.1}';
  model.script = [{ tool: "respond", text }];
  await editor.button("Run up to here").click();
  await expect(editor.card("triage")).toHaveAttribute("data-status", "success");
  await expect(editor.port("triage.output.refund")).toContainText("12345678901234567890.1");
  await expect(editor.card("reply")).not.toHaveAttribute("data-status");
});

test("a missing input is named", async ({ page, editor }) => {
  await editor.box("Value of ticket").fill("");
  await editor.button("Run").click();
  await expect(page.getByRole("alert")).toContainText("ticket");
});

test("a node with forEach adds up its items", async ({ page, editor, model }) => {
  await page.getByText("Conditions, loops").click();
  await editor.box("forEach").focus();
  await editor.button("Edit forEach as YAML").click();
  await editor.box("forEach").fill("[1, 2, 3]");
  model.script = [answer({}), answer(TRIAGE), answer(TRIAGE), answer(TRIAGE)];
  await editor.button("Run up to here").click();
  await expect(editor.card("triage").locator(".card-foot")).toContainText("1 repair1,760 tokens");
});

test("the error of each item is shown", async ({ page, editor, model }) => {
  await editor.open(
    SUPPORT.replace(
      "  triage:\n",
      "  triage:\n    forEach: [1, 2]\n    concurrency: 1\n    onError: continue\n",
    ),
    "support.yaml",
  );
  await page.reload();
  await page.getByRole("tab", { name: "Inputs and result" }).click();
  await editor.box("Value of ticket").fill(TICKET);
  await editor.select("triage");
  model.script = [answer(TRIAGE), answer({}), answer({})];
  await editor.button("Run up to here").click();
  await expect(editor.card("triage")).toContainText("1 item failed");
  await expect(editor.box("FunctionError")).toContainText(/item 1.*summary/);
});

// docs/images/editor.png is this test's picture.
test("a whole run is shown at a glance", async ({ page, editor, model }, info) => {
  model.script = [LOOK_UP, answer({ ...TRIAGE, priority: "urgent" }), answer(TRIAGE), REPLY];
  await editor.button("Run").click();
  await expect(page.getByRole("status")).toContainText("Succeeded");
  for (const title of ["Inputs", "triage", "reply", "escalate", "Outputs"])
    await expect(editor.card(title)).toBeInViewport({ ratio: 0.99 });
  await page.screenshot({ path: info.outputPath("editor.png") });
});
