// The real `tenon serve` on a temporary folder, and the gestures that the tests share.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { test as base, expect, type Page } from "@playwright/test";
import { Model } from "./model";

const BUILD = resolve(import.meta.dirname, "../../../../build");
const TENON = join(BUILD, "bin/tenon");

class Editor {
  constructor(
    readonly page: Page,
    private readonly folder: string,
    private readonly address: string,
  ) {}

  write = (name: string, text: string) => writeFileSync(join(this.folder, name), text);
  read = (name = "pipeline.yaml") => readFileSync(join(this.folder, name), "utf8");
  card = (title: string) => this.page.locator(`[data-card="${title}"]`);
  port = (path: string) => this.page.locator(`[data-port="${path}"]`);
  button = (name: string) => this.page.getByRole("button", { name, exact: true });
  box = (name: string) => this.page.getByLabel(name, { exact: true });
  inspector = () => this.page.getByRole("complementary", { name: "Inspector" });
  wires = () => this.page.locator(".react-flow__edge");
  select = (title: string) => this.card(title).locator(".card-title").click();

  async open(text?: string, name = "pipeline.yaml") {
    if (text !== undefined) this.write(name, text);
    await this.page.goto(this.address);
    await expect(this.page.getByRole("heading", { name: "Tenon" })).toBeVisible();
  }

  async wire(from: string, to: string) {
    await this.port(from).locator(".react-flow__handle").hover();
    await this.page.mouse.down();
    await this.port(to).locator(".react-flow__handle").hover();
    await this.page.mouse.up();
  }

  async save() {
    await this.page.keyboard.press("Control+s");
    await expect(this.page.getByText("Saved", { exact: true })).toBeVisible();
  }

  async tenon(...words: string[]) {
    return (await promisify(execFile)(TENON, words, { cwd: this.folder })).stdout;
  }
}

export const test = base.extend<{ editor: Editor; model: Model; withExampleNode: boolean }>({
  withExampleNode: false,
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
  model: async ({}, use) => {
    const model = new Model();
    await model.start();
    await use(model);
    model.stop();
  },
  editor: async ({ page, model, withExampleNode }, use) => {
    const folder = mkdtempSync(join(tmpdir(), "tenon-editor-"));
    const server = spawn(TENON, ["serve", "--port", "0", folder], {
      env: {
        ...process.env,
        MODEL_URL: model.url,
        TENON_PLUGIN_PATH: withExampleNode ? join(BUILD, "examples") : "",
      },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const address = String(await once(server.stdout, "data")).trim();
    const mishaps: string[] = [];
    page.on("pageerror", (error) => mishaps.push(error.message));
    page.on(
      "console",
      (line) => line.text().includes("Content Security") && mishaps.push(line.text()),
    );

    await use(new Editor(page, folder, address));

    server.kill();
    const [status] = (await once(server, "exit")) as [number];
    rmSync(folder, { recursive: true });
    expect(mishaps).toEqual([]);
    expect(status).toBe(0);
  },
});
