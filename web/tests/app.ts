import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import type { Book } from "./books";
import { Endpoint, Server, TOKEN } from "./processes";

/** The real server and a browser tab, with the steps that most tests begin with. */
export class App {
  constructor(
    readonly page: Page,
    readonly server: Server,
  ) {}

  button = (name: string | RegExp) => this.page.getByRole("button", { name, exact: true });
  link = (name: string | RegExp) => this.page.getByRole("link", { name, exact: true });
  heading = (name: string | RegExp) => this.page.getByRole("heading", { name, exact: true });
  source = () => this.page.getByRole("complementary", { name: "In the book" });
  marked = () => this.source().locator("mark"); // a role that Playwright's types lack
  estimate = () => this.page.getByRole("region", { name: "Estimate" });

  /** Without an endpoint, the offline engine runs. */
  async open(endpoint?: Endpoint, model = "gpt-4o-mini") {
    if (endpoint) {
      Object.assign(this.server.environment, {
        OPENAI_BASE_URL: await endpoint.url,
        BOOKGIST_MODEL: model,
      });
    }
    await this.server.start();
    await this.page.goto(`${this.server.url}/launch?token=${TOKEN}`);
  }

  async add(book: Book) {
    await this.page.getByLabel("Add books").setInputFiles(book);
    await expect(this.heading("Chapters to read")).toBeVisible();
  }

  start = () => this.button("Start reading").click();

  /** Clicks a button that starts a run, and returns the options that the app sent. */
  async optionsSentBy(name: string) {
    const [request] = await Promise.all([this.page.waitForRequest(/\/start$/), this.button(name).click()]);
    return request.postDataJSON().options;
  }

  async reach(state: string) {
    const spine = this.page.getByRole("complementary", { name: "This book" });
    await expect(spine.getByText(state, { exact: true })).toBeVisible();
  }

  async read(book: Book) {
    await this.add(book);
    await this.start();
    await this.reach("Ready");
  }

  async view(name: string) {
    const views = this.page.getByRole("navigation", { name: "This book" });
    const link = views.getByRole("link", { name });
    await link.click();
    await expect(link).toHaveAttribute("aria-current", "page");
    await expect(this.page.getByRole("heading", { level: 1 })).toBeVisible();
  }
}

export const test = base.extend<{ app: App; endpoint: Endpoint }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  endpoint: async ({}, use) => {
    const endpoint = new Endpoint();
    await use(endpoint);
    await endpoint.kill();
  },

  /** Every test also fails on a script error, a breach of the security policy or a request to another host. */
  app: async ({ page }, use, info) => {
    const server = new Server(await mkdtemp(join(tmpdir(), "bookgist-")));
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
    page.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
    await use(new App(page, server));
    await server.kill();
    await rm(server.home, { recursive: true, maxRetries: 3 });
    if (info.status !== info.expectedStatus) await info.attach("server log", { body: server.log });
    expect(faults).toEqual([]);
  },
});
