import { expect } from "@playwright/test";
import { test } from "./app";
import { almanac, file, harbour } from "./books";

test("the reader mends the chapters by keyboard, and an earlier version keeps its passages", async ({
  app,
  page,
  endpoint,
}) => {
  const ticks = page.getByRole("region", { name: "Chapters to read" }).locator(".tick:has(:checked)");
  const dialog = page.getByRole("dialog");
  await app.open(endpoint);
  await app.read(harbour);
  await app.view("Versions");
  await app.link("Edit the chapters or the title").click();

  await app.button("Edit Nets").press("Enter");
  await expect(dialog.getByLabel("Title")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("Fishing");
  await page.keyboard.press("Enter");
  await expect(app.button("Edit Fishing")).toBeFocused();
  await expect(app.estimate()).toContainText("3 of 3 passages already read");

  await app.button("Edit Tides").press("Enter");
  await dialog.getByLabel("Find a paragraph").fill("neap");
  await dialog.getByRole("button", { name: /^🌙 A neap tide/ }).press("Enter");
  await expect(app.button(/^Edit 🌙 A neap tide/)).toBeFocused();
  await app.button(/^Preview 🌙 A neap tide/).click();
  await expect(app.source()).toContainText("half moon");
  await expect(app.source()).not.toContainText("spring tide");
  await page.keyboard.press("Escape");

  await app.button("Edit Boats").press("Enter");
  await app.button("Join it to “Fishing”").press("Enter");
  await expect(app.button("Edit Fishing")).toBeFocused();
  await app.button("Undo").press("Enter");
  await app.button("Correct the title or author").press("Enter");
  await dialog.getByLabel("Author").fill("Ann Lee");
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();

  await page.reload();
  await expect(ticks).toHaveText(["Tides", /^🌙 A neap tide/, "Fishing", "Boats"]);
  await expect(app.estimate()).toContainText("2 of 4 passages already read");
  await expect(app.estimate().getByRole("listitem")).toHaveText([
    "Author: None → Ann Lee",
    "Chapters: 3, as found → 4, edited",
  ]);
  await app.button("Make this version").click();
  await expect(page.getByRole("complementary", { name: "This book" })).toContainText("Chapters 4");
  await app.reach("Ready");

  await app.view("Versions");
  await expect(page.getByText("With your edits")).toBeVisible();
  await app.link("Read").last().click();
  await app.view("Chapters");
  await page.getByRole("main").getByRole("link", { name: "Boats" }).click();
  await page.locator(".sentence").first().click();
  await expect(app.source().getByRole("heading", { level: 2 })).toHaveText("Boats");
  await expect(app.marked().first()).toContainText("boat");
});

test("the level, the ticks and what is left out go together, and can be put back", async ({ app, page }) => {
  const list = page.getByRole("region", { name: "Chapters to read" });
  const ticks = list.locator(".unit:not(.whole-part) label:has(:checked)");
  await app.open();
  await app.add(harbour);
  await list.getByRole("checkbox", { name: "Boats" }).uncheck();
  await page.getByLabel("Cut at").selectOption("Sections");
  await expect(ticks).toHaveText(["Tides", "Nets", "Mending"]);

  await app.button("Edit Mending").click();
  await page.getByLabel("Leave it out").check();
  await app.button("Apply").click();
  await expect(list.getByText("left out by you")).toBeVisible();
  await expect(ticks).toHaveText(["Tides", "Nets"]);
  await expect(page.getByLabel("Cut at")).toHaveValue("");

  await app.button("Back to what was found").click();
  await expect(page.getByLabel("Cut at")).toHaveValue("chapters");
  await expect(ticks).toHaveText(["Tides", "Nets"]);
});

test("an edit that is refused says why, in its dialog", async ({ app, page }) => {
  await app.open();
  await app.add(almanac(2));
  await app.button("Edit Day 2").click();
  await page.getByRole("dialog").getByLabel("Title").fill("  ");
  await app.button("Apply").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText("A title cannot be empty.");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("alert")).toBeHidden();
  await expect(app.button("Edit Day 2")).toBeFocused();
});

test("doubts about the chapters are shown before the start, with the remedy", async ({ app, page }) => {
  const log = Array.from(
    { length: 900 },
    (_, day) => `On day ${day} the ferry crossed the sound in the fog.`,
  );
  await app.open();
  await app.add(file("log.txt", log.join("\n\n")));
  await expect(page.getByRole("status").filter({ hasText: "No chapter headings" })).toContainText("pencil");
});
