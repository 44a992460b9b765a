import { expect } from "@playwright/test";
import { test } from "./app";
import { almanac, MARKUP, workshop } from "./books";

test("evidence opens the book with exactly the quote marked, after any characters", async ({ app, page }) => {
  await app.open();
  await app.read(workshop);
  await app.view("Glossary");
  const entry = page.getByRole("definition").filter({ hasText: "A pendulum is a weight" });
  const citation = entry.getByRole("button").first();
  await citation.press("Enter");
  await expect(app.marked()).toBeInViewport();
  expect(await app.marked().allTextContents()).toEqual([
    "A pendulum is a weight that swings freely from a fixed point.",
  ]);
  await expect(app.source()).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(app.source()).toBeHidden();
  await expect(citation).toBeFocused();
});

test("code and formulas are typeset, and a book's markup stays text", async ({ app, page }) => {
  await app.open();
  await app.read(workshop);
  await app.view("Chapters");
  await app.link(/^Swinging/).click();
  await app.button("Read the original").click();
  await expect(app.source().getByRole("math")).toContainText("2π");
  await expect(app.source().getByRole("code")).toHaveText(/def period\(length\):\n {4}return/);
  await expect(app.source().getByText("def", { exact: true })).toBeVisible();

  await app.view("Ask the book");
  await page.getByLabel("Your question").fill("What was engraved?");
  await app.button("Ask").click();
  await expect(page.getByRole("blockquote").first()).toContainText(MARKUP);
  await app.button("Show the quote: Labelling").first().click();
  await expect(app.source()).toContainText(MARKUP);
  await expect(page.getByRole("img")).toHaveCount(0);
});

test("a book of 365 chapters can be searched, and Back returns to the same place", async ({ app, page }) => {
  await app.open();
  await app.read(almanac(365));
  await app.view("Chapters");
  await expect(app.link(/^Day \d+/)).toHaveCount(365);
  await app.link(/^Day 300\b/).click();
  await expect(app.heading("Day 300")).toBeInViewport();
  await page.goBack();
  await expect(app.link(/^Day 300\b/)).toBeInViewport();
  await page.getByLabel("Search the chapters").fill("Day 364");
  await expect(app.link(/^Day \d+/)).toHaveCount(1);
});

test("the language and the theme are remembered", async ({ app, page }) => {
  await app.open();
  await app.button("Use the dark theme").click();
  await app.button("中文").click();
  await page.reload();
  await expect(app.heading("今天读哪本书？")).toBeVisible();
  await expect(page.getByRole("banner")).toHaveCSS("background-color", "rgb(23, 25, 29)");
  expect(await page.evaluate(() => document.documentElement.lang)).toBe("zh-Hans");
});
