import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { test } from "./app";
import { almanac, file, workshop } from "./books";

const DESK = { width: 1280, height: 800 };
const PHONE = { width: 360, height: 740 };

/** The screen on show: light and dark, and then at a phone's width, where it must not scroll sideways. */
async function check(page: Page, screen: string) {
  for (const [colorScheme, size] of [
    ["light", DESK],
    ["dark", DESK],
    ["light", PHONE],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    await page.evaluate(() => scrollTo(0, 0));
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect
      .soft(overflow > 0 ? [...found, "too wide"] : found, `${screen}, ${colorScheme}, ${size.width}`)
      .toEqual([]);
  }
  await page.setViewportSize(DESK);
}

test("axe finds nothing from the empty library to a stopped run", async ({ app, page, endpoint }) => {
  await endpoint.tell("hold 1");
  await app.open(endpoint);
  await expect(app.heading("What shall we read?")).toBeVisible();
  await page.getByLabel("Add books").setInputFiles(file("blank.txt", ""));
  await expect(page.getByRole("alert")).toBeVisible();
  await check(page, "empty library");

  await app.add(workshop);
  await page.getByText("More options").click();
  await app.button("Preview Swinging").click();
  await expect(app.source().getByRole("math")).toBeVisible();
  await expect(app.button("Start reading")).toBeEnabled();
  await check(page, "before the start");
  await page.keyboard.press("Escape");
  await app.button("Edit Labelling").click();
  await page.getByRole("dialog").getByLabel("Title").fill("Engraving");
  await app.button("Apply").click();
  await app.button("Edit Swinging").click();
  await expect(page.getByLabel("Find a paragraph")).toBeVisible();
  await check(page, "editing a chapter");
  await page.keyboard.press("Escape");
  await check(page, "edited");

  await app.start();
  await page.getByRole("region", { name: "Read so far" }).getByRole("group").click(); // of either chapter
  await page.getByText("Event log").click();
  await check(page, "running");
  await endpoint.tell("fail 401");
  await app.reach("Stopped");
  await check(page, "stopped");
  await app.view("Glossary");
  await check(page, "not made yet");

  await app.link("Library").click();
  await expect(app.link("The Pendulum Workshop")).toBeVisible();
  await check(page, "library");
  await app.button("Delete The Pendulum Workshop").click();
  await check(page, "deleting");

  await page.context().clearCookies();
  await page.reload();
  await expect(app.heading("Sign in to Bookgist")).toBeVisible();
  await check(page, "signing in");
});

test("axe finds nothing while a model is connected", async ({ app, page, endpoint }) => {
  app.server.environment.OLLAMA_HOST = new URL(await endpoint.url).host;
  await app.open();
  await expect(app.button("Use gpt-4o-mini")).toBeVisible();
  await check(page, "first start");
  await app.link("Settings").click();
  await app.button("Connect a model").click();
  await page.getByLabel("Provider").selectOption("ollama");
  await app.button("List its models").click();
  await expect(app.button("Test and connect")).toBeEnabled();
  await check(page, "connecting");
  await app.button("Test and connect").click();
  await app.button("Done").click();
  await check(page, "settings");
});

test("axe finds nothing in a report and its review", async ({ app, page }) => {
  await app.open();
  await app.add(workshop);
  await page.getByRole("radio", { name: "Technical digest" }).check();
  await page.getByText("More options").click();
  await page.getByLabel("Hold the report for review").check();
  await app.start();
  await app.button("Correct this text").click();
  await expect(page.getByLabel("Corrected text")).toBeVisible();
  await check(page, "correcting");
  await app.button("Cancel").click();
  await app.button("Reject").click();
  await check(page, "deciding");
  await app.button("Cancel").click();

  for (const view of [
    "Highlights",
    "Key concepts",
    "Glossary",
    "Mind map",
    "Downloads",
    "Versions",
    "Chapters",
  ]) {
    await app.view(view);
    await check(page, view);
  }
  await app.link(/^Swinging/).click();
  await page.locator(".sentence").first().click();
  await expect(app.marked()).toBeVisible();
  await check(page, "a chapter and its source");

  await app.view("Study notes");
  await app.button("Show answer").click();
  await check(page, "a flash card");
  await app.button(/^Again/).click();
  await expect(app.button("Show answer")).toBeVisible();
  await app.button("Weak spots").click();
  await expect(app.button(/^Reread in/)).toBeVisible();
  await check(page, "weak chapters");
  await app.button("List").click();
  await expect(app.button("Edit card").first()).toBeVisible();
  await check(page, "study notes");

  await app.view("Ask the book");
  await page.getByLabel("Your question").fill("What is a pendulum?");
  await app.button("Ask").click();
  await expect(page.getByRole("blockquote").first()).toBeVisible();
  await check(page, "asking");
  await app.button("Still reading? Set your place").click();
  await expect(app.button("Set my place")).toBeVisible();
  await check(page, "choosing a place");
  await app.button("Set my place").click();
  await expect(app.button("Read up to Swinging")).toBeVisible();
  await check(page, "a place");

  await app.link("Reviews 1").click();
  await app.button("中文").click();
  await expect(app.link(/The Pendulum Workshop/)).toBeVisible();
  await check(page, "the inbox, in Chinese");
});

test("axe finds nothing in a model's overview, people and quiz", async ({ app, page, endpoint }) => {
  await endpoint.tell("people");
  await app.open(endpoint);
  await app.add(almanac(3));
  await app.button("Add your own output").click();
  await check(page, "an output of one's own");
  await app.start();
  await expect(app.link(/^Overview \d+ min/)).toBeVisible();
  await check(page, "overview");
  await app.view("People");
  await app.button("Takes the ferry daily.").first().click();
  await expect(app.marked()).toBeVisible();
  await check(page, "people");
  await app.view("Study notes");
  await app.button("Quiz").click();
  await app.button("Start a quiz").click();
  await page.getByRole("group", { name: "Choices" }).getByRole("button").first().click();
  await expect(page.getByRole("img", { name: "The right answer" })).toBeVisible();
  await check(page, "quiz");
});
