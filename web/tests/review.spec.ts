import { once } from "node:events";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { type App, test } from "./app";
import { almanac } from "./books";
import type { Endpoint } from "./processes";

async function submit(app: App, target: string, endpoint?: Endpoint) {
  app.server.flags = ["--publish", `blog=${target}`];
  await app.open(endpoint);
  await app.add(almanac(3));
  await app.page.getByText("More options").click();
  await app.page.getByLabel("After approval, publish to").selectOption("blog");
  await app.start();
  await app.reach("In review");
}

async function correct(page: Page, text: string, meanwhile?: () => Promise<void>) {
  await page.getByRole("button", { name: "Correct this text" }).click();
  await page.getByLabel("Corrected text").fill(text);
  await meanwhile?.();
  await page.getByRole("button", { name: "Save the correction" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByRole("article")).toContainText(text);
}

test("a reviewer reassigns, corrects and approves, and the corrected text is published", async ({
  app,
  page,
}) => {
  const site = join(app.server.home, "site");
  await submit(app, `folder:${site}`);
  await app.button("Reassign").click();
  await page.getByLabel("New reviewer").fill("the night desk");
  await page.keyboard.press("Enter");
  await app.link("Reviews 1").click();
  await app.link(/The Ferry Almanac.*With the night desk/).click();

  await app.button("Correct this text").click();
  await page.getByLabel("Corrected text").fill("The ferry sailed on three foggy days.");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await app.button("Keep editing").click();
  await page.evaluate(() => history.back());
  await expect(page.getByRole("alert")).toHaveText("Discard your changes?");
  page.once("dialog", (question) => question.accept());
  await page.reload();
  await app.button("Correct this text").click();
  await expect(page.getByLabel("Corrected text")).toHaveValue("The ferry sailed on three foggy days.");
  await app.button("Save the correction").click();
  await expect(page.getByRole("article")).toContainText("The ferry sailed on three foggy days.");
  await expect(page.getByText("Corrected by a reviewer", { exact: true })).toBeVisible();
  await expect(page.getByText("With the night desk")).toBeVisible();

  await app.button("Approve").click();
  await page.getByLabel("Your name").fill("the night desk");
  await app.button("Approve and publish").click();
  await expect(page.getByText("Approved by the night desk")).toBeVisible();
  await expect(page.getByText("Published in blog")).toBeVisible();
  const files = await readdir(site, { recursive: true, withFileTypes: true });
  const posts = files
    .filter((each) => each.isFile())
    .map((each) => readFile(join(each.parentPath, each.name), "utf8"));
  expect((await Promise.all(posts)).join()).toContain("The ferry sailed on three foggy days.");
  await app.link("Reviews").click();
  await expect(app.heading("Nothing is waiting for review.")).toBeVisible();

  await page.goBack();
  await correct(page, "The ferry sailed on four foggy days.");
  await app.reach("In review");
  await app.view("Versions");
  await app.link("Another style or language").click();
  await expect(app.button("Make this version")).toBeEnabled();
  await expect(app.estimate()).not.toContainText("waiting for review");
  await page.getByRole("radio", { name: "Study guide" }).check();
  await expect(app.estimate()).toContainText("takes the place of the report that is waiting for review");
  await expect(app.estimate()).toContainText("will not have a reviewer’s correction");
});

test("two reviewers edit at once, and neither loses a text", async ({ app, page, context }) => {
  await submit(app, `folder:${join(app.server.home, "site")}`);
  await app.view("Chapter");
  const address = (await page.getByRole("article").getByRole("link").last().getAttribute("href")) ?? "";
  await page.getByRole("article").getByRole("link").first().click();
  const other = await context.newPage();
  await other.goto(`${app.server.url}/${address}`);
  await correct(other, "By Bo.", () => correct(page, "By Ada."));

  await page.goto(other.url());
  await page.reload();
  await other.getByRole("button", { name: "Correct this text" }).click();
  await other.getByLabel("Corrected text").fill("By Bo again.");
  await correct(page, "By Ada too.");
  await other.getByRole("button", { name: "Save the correction" }).click();
  await expect(other.getByRole("alert")).toContainText("By Ada too.");
  await other.getByRole("button", { name: "Replace it with mine" }).click();
  await expect(other.getByRole("article")).toContainText("By Bo again.");
  await other.getByRole("link", { name: "Chapter" }).first().click();
  await expect(other.getByRole("article")).toContainText("By Ada.");
});

test("a translation waits beside its original, and each is published", async ({ app, page, endpoint }) => {
  const site = join(app.server.home, "site");
  await submit(app, `folder:${site}`, endpoint);
  await app.view("Versions");
  await app.link("Another style or language").click();
  await page.getByRole("combobox", { name: "Language", exact: true }).last().selectOption("de");
  await app.button("Make this version").click();
  await expect(page.getByText("Waiting for review · German")).toBeVisible();
  for (const [language, inbox] of [
    ["English", "Reviews 2"],
    ["German", "Reviews 1"],
  ] as const) {
    await app.link(inbox).click();
    await app.link(new RegExp(`The Ferry Almanac.*${language}.*`)).click();
    await expect(page.getByText(`Waiting for review · ${language}`)).toBeVisible();
    await app.button("Approve").click();
    await app.button("Approve and publish").click();
    await expect(page.getByText("Published in blog")).toHaveCount(language === "English" ? 1 : 2);
  }
  expect(await readdir(site)).toHaveLength(2);
});

test("an overdue report stands out, and a rejected one is not published", async ({ app, page }) => {
  await writeFile(join(app.server.home, "config.toml"), "[review]\nhours = 0.0000001\n");
  const site = join(app.server.home, "site");
  await submit(app, `folder:${site}`);
  await app.link("Reviews 1").click();
  await app.link(/The Ferry Almanac.*Overdue/).click();
  await app.button("Reject").click();
  await page.getByLabel("Reason").fill("Too much fog.");
  await page.keyboard.press("Enter");
  await app.reach("Rejected");
  await expect(page.getByRole("status")).toContainText("Too much fog.");
  expect(await readdir(site).catch(() => [])).toEqual([]);
  await app.button("Ask for a new review").click();
  await page.keyboard.press("Enter");
  await app.reach("In review");
  await expect(page.getByRole("status")).toContainText(/Waiting for review.*Rejected.*Too much fog/);
});

test("the page and Versions show what is live after a new version is rejected", async ({ app, page }) => {
  const site = join(app.server.home, "site");
  await submit(app, `folder:${site}`);
  await app.button("Approve").click();
  await app.button("Approve and publish").click();
  await app.reach("Ready");
  await app.view("Versions");
  await app.link("Another style or language").click();
  await page.getByRole("radio", { name: "Study guide" }).check();
  await app.button("Make this version").click();
  await app.reach("In review");
  await app.button("Reject").click();
  await page.getByRole("dialog").getByRole("button", { name: "Reject" }).click();
  await app.reach("Rejected");
  const live = page.getByRole("status").filter({ hasText: "Published in blog" });
  await expect(live).toContainText(/It is version \w{6}, since/);

  await app.view("Versions");
  await expect(page.locator(".version").last()).toContainText("Published in blog");
  await expect(page.locator(".version").first()).not.toContainText("Published");
  await rm(site, { recursive: true });
  await app.button("Check now").click();
  await expect(page.getByText("Removed from blog")).toBeVisible();
});

test("a post whose outcome is unknown is sent again only on a person's word", async ({ app, page }) => {
  let posts = 0;
  const silent = createServer((request) =>
    request.resume().on("end", () => {
      posts++;
      request.socket.destroy();
    }),
  );
  await once(silent.listen(0, "127.0.0.1").unref(), "listening");
  app.server.environment.BOOKGIST_WEBHOOK_SECRET = `whsec_${btoa("a secret for the browser tests")}`;
  await submit(app, `webhook:http://127.0.0.1:${(silent.address() as AddressInfo).port}/`);
  await app.button("Approve").click();
  await app.button("Approve and publish").click();
  await expect(page.getByRole("alert")).toContainText("The post may or may not be published");
  expect(posts).toBe(1);

  await expect(page.getByRole("alert")).toContainText("Did the receiver get the current version");
  await app.button("It is not there: send it again").click();
  await expect.poll(() => posts).toBe(2);
  await app.button("The post is there").click();
  await app.reach("Ready");
  await expect(page.getByText("Delivered to blog")).toBeVisible();
  expect(posts).toBe(2);
});
