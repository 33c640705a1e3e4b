import { expect } from "@playwright/test";
import { test } from "./editor";

const BRANCH = `inputs:
  - {name: amount, type: float, required: true}
  - {name: team, type: string, enum: [billing, technical], default: technical}
nodes:
  pay:
    uses: core/value
    with: {value: paid}
`;

test("conditions are made in the form, and decide the run", async ({ page, editor }) => {
  await editor.open(BRANCH);
  await editor.select("pay");
  await page.getByText("Conditions, loops").click();
  await editor.button("Add condition").click();
  await editor.box("Comparison").selectOption("is not");
  await expect(editor.card("pay")).toContainText("when team is not billing");
  await editor.button("Add condition").click();
  const amount = editor.box("Condition on inputs.amount");
  await amount.getByLabel("Comparison").selectOption("≥");
  await amount.getByLabel("Compared with").fill("99.50");
  await expect(editor.wires()).toHaveCount(2);
  await editor.save();
  expect(editor.read()).toBe(`${BRANCH}    when:
      inputs.team: {not: {const: billing}}
      inputs.amount: {minimum: 99.50}
`);

  await page.getByRole("tab", { name: "Inputs and result" }).click();
  await expect(editor.box("Value of team")).toHaveAttribute("placeholder", "technical (default)");
  for (const [typed, status] of [
    ["99", "skipped"],
    ["100", "success"],
  ] as const) {
    await editor.box("Value of amount").fill(typed);
    await editor.button("Run").click();
    await expect(editor.card("pay")).toHaveAttribute("data-status", status);
  }

  await page.getByRole("tab", { name: "Settings" }).click();
  for (const subject of ["team", "amount"])
    await editor.box(`Condition on inputs.${subject}`).getByLabel("Remove condition").click();
  await editor.save();
  expect(editor.read()).toBe(BRANCH);
});
