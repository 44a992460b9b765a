import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import type { Report } from "../src/api/types";
import { test } from "./app";
import { almanac } from "./books";
import { ROOT } from "./processes";

const NO_QUOTE = "no quote found in the book";

/** Reloads the page with a report that the fake model could not have written. */
async function rewriteReport(page: Page, rewrite: (report: Report) => void) {
  await page.route(/\/report\?/, async (route) => {
    const json = await (await route.fetch()).json();
    rewrite(json);
    await route.fulfill({ json });
  });
  await page.reload();
}

test("a report opens on its overview, and each depth's sentences open the book", async ({
  app,
  page,
  endpoint,
}) => {
  await app.open(endpoint);
  await app.read(almanac(40));
  await expect(app.heading("Takeaways")).toBeVisible();
  const depths = page.getByRole("navigation", { name: "Reading time" }).getByRole("link");
  await expect(depths).toHaveText([
    /^Overview \d+ min/,
    /^Summary \d+ min/,
    /^Parts \d+ min/,
    /^Chapters \d+ min/,
  ]);
  for (const [index, title] of ["The Ferry Almanac", "Summary", "Parts", "Chapters"].entries()) {
    await app.view("Overview");
    await depths.nth(index).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
    await page.getByRole("article").getByRole("paragraph").getByRole("button").first().click();
    await expect(app.marked()).toContainText(/On day \d+ the ferry/);
    await page.keyboard.press("Escape");
  }
});

test("offline highlights have no overview, parts or people", async ({ app, page }) => {
  await app.open();
  await app.add(almanac(3));
  await expect(page.getByRole("checkbox", { name: "People" })).toBeHidden();
  await expect(app.button("Add your own output")).toBeHidden();
  await app.start();
  await expect(page.getByRole("navigation", { name: "Reading time" }).getByRole("link")).toHaveText([
    /^Highlights/,
    /^Chapters/,
  ]);
  await expect(page.locator("body")).not.toContainText(/Overview|Parts|People|Summary|Executive brief/);
  await page.getByRole("article").getByRole("button", { name: /\.$/ }).first().click();
  await expect(app.marked()).toBeVisible();
});

test("people have a map, linked relations, and passages to step through", async ({ app, page, endpoint }) => {
  await endpoint.tell("people");
  await app.open(endpoint);
  await app.read(almanac(3));
  await app.view("People");
  await expect(page.getByRole("term")).toHaveText(["Ada Marsh", "Ned Vane"]);
  const map = page.getByRole("img", { name: "Map of the main relations" });
  await expect(map).not.toHaveJSProperty("naturalWidth", 0);
  await app.link("Ned Vane").click();
  await expect(app.heading("Ned Vane")).toBeVisible();
  await expect(app.link("Day 1 – Day 3")).toBeVisible();

  const sentence = app.button("Takes the ferry daily.");
  await sentence.press("Space");
  await expect(app.marked()).toContainText("On day 1 ");
  await page.keyboard.press("ArrowRight");
  await expect(app.marked()).toContainText("On day 2 ");
  await app.button("Next passage").click();
  await expect(app.source()).toContainText("Passage 3 of 3");
  await expect(app.marked()).toContainText("On day 3 ");
  await page.keyboard.press("Escape");
  await expect(sentence).toBeFocused();
  await app.button("Stays on the island.").click();
  await expect(app.marked()).toContainText("On day 3 ");
  await expect(app.button("Next passage")).toBeHidden();
});

test("a thousand people come a page at a time, and none make no section", async ({ app, page, endpoint }) => {
  await endpoint.tell("people");
  await app.open(endpoint);
  await app.read(almanac(3));
  await app.view("People");
  await rewriteReport(page, (report) => {
    report.people = report.people.slice(0, 1).flatMap((person) =>
      Array.from({ length: 1000 }, (_, n) => ({
        ...person,
        name: `Sailor ${n}`,
        aliases: [`Bunk ${n}B`],
        relations: [{ to: `Sailor ${999 - n}`, text: "mate" }],
      })),
    );
  });
  await expect(page.getByRole("term")).toHaveCount(100);
  await app.button("Show more").click();
  await expect(page.getByRole("term")).toHaveCount(200);
  await page.getByLabel("Search the people").fill("bunk 987b");
  await expect(page.getByRole("term")).toHaveText(["Sailor 987"]);
  await app.link("Sailor 12").click();
  await expect(page.getByRole("article")).toContainText("Also called: Bunk 12B");
  await page.goBack();
  await expect(page.getByRole("term")).toHaveText(["Sailor 987"]);

  await app.view("Overview");
  await rewriteReport(page, (report) => {
    report.people = [];
  });
  await expect(app.heading("Takeaways")).toBeVisible();
  await expect(app.link(/^People/)).toBeHidden();
});

test("only a model's statement with no evidence is marked", async ({ app, page }) => {
  await app.open();
  await app.read(almanac(3));
  await rewriteReport(page, (report) => {
    const bare = (text: string) => ({
      text,
      heading: "",
      chapters: [],
      corrected: false,
      sentences: [{ text, evidence: [] }],
    });
    const paragraphs = [
      bare("The model’s."),
      { ...bare("The reviewer’s."), corrected: true },
      { ...bare("An old one."), sentences: [] },
    ];
    report.summary = { paragraphs, text: "", corrected: false };
    for (const chapter of report.chapters) {
      Object.assign(chapter, {
        corrected: true,
        summary: "Mine.",
        sentences: bare("Mine.").sentences,
        key_points: bare("Mine too.").sentences,
      });
    }
  });
  await expect(page.locator("article .prose p")).toHaveText([
    `The model’s.${NO_QUOTE}`,
    "The reviewer’s.",
    "An old one.",
  ]);
  await app.view("Chapters");
  await app.link(/^Day 2/).click();
  await expect(page.getByText("Mine too.")).toBeVisible();
  await expect(page.getByText(NO_QUOTE)).toHaveCount(0);
});

test("an output of one's own becomes a section of cited entries", async ({ app, page, endpoint }) => {
  await app.open(endpoint);
  await app.add(almanac(3));
  await app.button("Add your own output").click();
  await page.getByLabel("Name", { exact: true }).fill("Action items");
  await expect(page.getByText("a different name, and an instruction")).toBeVisible();
  await expect(app.button("Start reading")).toBeDisabled();
  await page.getByLabel("Instruction").fill("List what to do.");
  await page.getByRole("checkbox", { name: "People" }).uncheck();
  const sent = await app.optionsSentBy("Start reading");
  expect(sent.custom).toEqual({ "Action items": "List what to do." });
  expect(sent.outputs).not.toContain("people");
  await app.view("Action items");
  await page.getByRole("definition").getByRole("button").first().click();
  await expect(app.marked()).toContainText("the ferry");
  await app.view("People");
  await expect(app.button("Add people")).toBeEnabled();
});

test("an earlier release's report is written anew only after its estimate", async ({
  app,
  page,
  endpoint,
}) => {
  await cp(join(ROOT, "tests/fixtures/format-1"), app.server.home, { recursive: true });
  await writeFile(join(app.server.home, "config.toml"), '[endpoint]\nname = "fixture"\n');
  await app.open(endpoint);
  await page.getByRole("main").getByRole("link", { name: "Waiting" }).click();
  await page.getByText("An earlier release made this report").click();
  await expect(app.estimate()).toContainText(/About \$0\.\d+/);
  await expect(app.estimate()).toContainText("takes the place of the report that is waiting");
  await expect(page.getByText(NO_QUOTE)).toHaveCount(0);
  expect(await endpoint.tell("report")).toEqual([]);
  await app.button("Write it anew").click();
  await expect(app.heading("Takeaways")).toBeVisible();
  await expect(page.getByText("An earlier release made this report")).toBeHidden();
});
