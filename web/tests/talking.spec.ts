import { expect } from "@playwright/test";
import { type App, test } from "./app";
import { almanac, file, harbour } from "./books";

async function ask(app: App, question: string) {
  await app.page.getByLabel("Your question").fill(question);
  await app.button("Ask").click();
  await expect(app.heading(question)).toBeVisible();
}

test("a conversation is cited, outlasts a reload, and can be cancelled and deleted", async ({
  app,
  page,
  endpoint,
}) => {
  const searched = page.getByText(/^Searched 3 chapters/);
  await app.open(endpoint);
  await app.read(harbour);
  await app.view("Ask the book");
  await ask(app, "What is a spring tide?");
  await page.locator(".sentence").first().click();
  await expect(app.marked().first()).toBeVisible();
  await expect(searched).toHaveCount(1);

  await endpoint.tell("stall");
  await ask(app, "And a neap tide?");
  await page.reload();
  await expect(page.getByText("Looking through the book…")).toBeVisible();
  await app.view("Chapters");
  await app.reach("Ready");
  await app.view("Ask the book");
  await app.link(/^What is a spring tide\? Looking through/).click();
  await app.button("Cancel").click();
  await expect(app.heading("And a neap tide?")).toBeHidden();
  await expect(page.getByLabel("Your question")).toHaveValue("And a neap tide?");

  await endpoint.tell("fail 401");
  await app.button("Ask").click();
  await expect(page.getByRole("alert")).toContainText("This question got no answer");
  await endpoint.tell("code");
  await app.button("Try again").click();
  await expect(searched).toHaveCount(2);
  await expect(page.locator("pre")).toHaveText(/^if tide:\n {4}sail\(\)$/);
  await expect(app.button("Use this:")).toBeVisible();

  await app.link("All conversations").click();
  await expect(app.link(/^What is a spring tide\? 2 questions/)).toBeVisible();
  await app.button("Delete What is a spring tide?").click();
  await app.button("Delete").click();
  await expect(app.heading("Saved conversations")).toBeHidden();
});

test("a reading place hides later chapters everywhere until it is lifted", async ({
  app,
  page,
  endpoint,
}) => {
  const later = /day [34]\b|Ned Vane/i;
  // The endpoint knows both people from the start, as a model may that has read the book before.
  const days = almanac(4).buffer.toString().replace("On day 2", "Ada Marsh rowed. On day 2");
  const body = page.locator("body");
  await endpoint.tell("people");
  await app.open(endpoint);
  await app.read(file("almanac.md", `${days} The stranger was Ned Vane.`));
  await app.view("Ask the book");
  await ask(app, "What happens on day 4?");
  await expect(page.getByText(/^Searched 4 chapters/)).toBeVisible();
  await app.view("Chapters");
  await app.link(/^Day 4/).click();
  await app.button("Read the original").click();
  await expect(app.source()).toContainText(later);

  await app.button("Still reading? Set your place").click();
  await page.getByLabel("The last chapter that I have read").selectOption("2. Day 2");
  await app.button("Set my place").click();
  await expect(app.button("Read up to Day 2")).toBeVisible();
  await expect(body).not.toContainText(later);

  await page.goto(page.url().replace(/\/chapters.*/, ""));
  await page.reload();
  await expect(app.heading("Day 2")).toBeVisible();
  const views = page.getByRole("navigation", { name: "This book" }).getByRole("link");
  await expect(views.first()).toHaveText(/The story so far/);
  for (const view of await views.all()) {
    await view.click();
    await expect(view).toHaveAttribute("aria-current", "page");
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await expect(page.getByText("Loading…")).toHaveCount(0);
    expect(await body.textContent()).not.toMatch(later);
  }
  await app.link("Who is this?").click();
  await expect(page.getByRole("term")).toHaveText(["Ada Marsh"]);
  await app.button("Read up to Day 2").click();
  await expect(page.getByRole("option")).toHaveText(["1. Day 1", "2. Day 2", "Chapter 3", "Chapter 4"]);
  await page.keyboard.press("Escape");

  await app.view("Ask the book");
  await expect(page.getByText(/^Hidden, since .* 1 question/)).toBeVisible();
  await ask(app, "How many passengers were counted?");
  await expect(page.getByText(/^Searched 2 chapters/)).toBeVisible();
  await expect(body).not.toContainText(later);

  await app.view("Chapters");
  await app.button("One more chapter").click();
  await expect(app.link(/^Day \d/)).toHaveCount(3);
  await app.button("Show the whole book").click();
  await expect(app.link(/^Day \d/)).toHaveCount(4);
  await app.view("People");
  await expect(page.getByRole("term")).toContainText(["Ned Vane"]);
});

const tables = file(
  "tables.md",
  `---
title: Tide Tables
author: Ada Marsh
---

## Heights

The pilots keep a table of the heights of the tide at every quay of the harbour.

| Quay | Height | Note |
| --- | --- | --- |
| North | 4 | Dry \\| wet |
| South | 6 | Home of the cormorant |

## Abroad

The pilots of other harbours keep their own tables, and they compare them in the spring.
`,
);

test("a quote in a table is marked there, and is copied with its citation", async ({ app, page }) => {
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.open();
  await app.read(tables);
  await page.setViewportSize({ width: 360, height: 740 });
  await app.view("Ask the book");
  await ask(app, "Is the cormorant in Australia?");
  await expect(page.getByText("Not found in these chapters: Australia.")).toBeVisible();
  await expect(page.getByRole("blockquote").locator("mark")).toHaveText(["cormorant"]);
  await app.button("Copy quote").click();
  await expect.poll(clipboard).toMatch(/^“.*cormorant.*”\n— Ada Marsh, Tide Tables, Heights$/s);

  await app.button("Show the quote: Heights").click();
  await expect(app.source().getByRole("row")).toHaveCount(3);
  await expect(app.source().getByRole("cell").locator("mark").last()).toHaveText("Home of the cormorant");
  await app.source().getByRole("cell", { name: "South" }).selectText();
  await app.source().getByRole("button", { name: "Copy quote" }).click();
  await expect.poll(clipboard).toBe("“South”\n— Ada Marsh, Tide Tables, Heights");

  await page.goBack();
  await expect(app.source()).toBeHidden();
  await expect(app.heading("Is the cormorant in Australia?")).toBeVisible();
});
