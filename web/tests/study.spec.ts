import { setTimeout } from "node:timers/promises";
import { expect, type Page } from "@playwright/test";
import { test } from "./app";
import { lighthouse } from "./books";

const front = (page: Page) => page.getByRole("main").getByRole("heading", { level: 2 }).first();

test("a study session, its edits and its quiz go on after a restart of the server", async ({ app, page }) => {
  await app.open();
  await app.read(lighthouse);
  await app.view("Study notes");
  const counts = page.getByText(/\d+ due · \d+ new · \d+ learned/);
  const missed = await front(page).innerText();
  await page.keyboard.press("Space");
  await expect(app.button(/^I knew it \d+ days/)).toBeVisible();
  await page.keyboard.press("1");
  await expect(counts).toHaveText(/^1 due · \d+ new · 0 learned/);
  await front(page).click();
  await page.keyboard.press("Space");
  await expect(counts).toHaveText(/^1 due · \d+ new · 1 learned/);

  const dropped = await front(page).innerText();
  await app.button("Drop card").click();
  await expect(front(page)).not.toHaveText(dropped);
  await app.button("Edit card").click();
  await page.getByLabel("Front").fill("In my own words?");
  await app.button("Save").click();
  await expect(front(page)).toHaveText("In my own words?");
  const before = await counts.innerText();

  await app.button("Quiz").click();
  await app.button("Start a quiz").click();
  await expect(app.button("Next question")).toBeDisabled();
  const choices = page.getByRole("group", { name: "Choices" }).getByRole("button");
  const saved = await (
    await page.request.get(page.url().replace(/#\/books\/(\w+).*/, "api/jobs/$1/study/quiz"))
  ).json();
  const [first, ...rest] = saved.questions;
  await choices.nth(first.right ? 0 : 1).click();
  await expect(page.getByText("Not quite.")).toBeVisible();

  await app.server.kill();
  await app.server.start();
  await page.reload();
  // No click is lost when the counts load more slowly than the quiz.
  await page.route(/\/study(\?|$)/, (route) => setTimeout(500).then(() => route.continue()));
  for (const [index, { right }] of rest.entries()) {
    await expect(page.getByText(`Question ${index + 2} of ${rest.length + 1}`)).toBeVisible();
    await choices.nth(right).click();
    await app.button(/^(Next question|See the result)$/).click();
  }
  await expect(app.heading(`You got ${rest.length} of ${rest.length + 1} right.`)).toBeVisible();
  await page.unrouteAll({ behavior: "wait" });
  await app.button(/^Reread in/).click();
  await expect(app.marked()).toContainText(first.card.evidence[0].quote.slice(0, 20));
  await page.keyboard.press("Escape");

  await app.button("Weak spots").click();
  await expect(
    page.getByRole("main").getByRole("listitem").filter({ hasText: missed }).first(),
  ).toBeVisible();
  await app.button("List").click();
  await expect(page.getByRole("listitem").filter({ hasText: "In my own words?" })).toContainText("Edited");
  await page.getByRole("listitem").filter({ hasText: dropped }).getByText("Bring back").click();
  await expect(app.button("Bring back")).toBeHidden();
  await app.button("Cards").click();
  const total = (text: string) => (text.match(/\d+/g) ?? []).reduce((sum, each) => sum + Number(each), 0);
  expect(total(await counts.innerText())).toBe(total(before) + 1);
  await expect(counts).not.toHaveText(/^0 due/);
});

test("on a phone the ratings stay in view, a missed card returns, and a place hides later cards", async ({
  app,
  page,
}) => {
  await app.open();
  await app.read(lighthouse);
  await app.view("Study notes");
  await page.setViewportSize({ width: 360, height: 560 });
  await page.getByRole("combobox", { name: "Chapters" }).selectOption("Bending the Light");
  await expect(page.getByRole("main").getByText("Bending the Light").last()).toBeVisible();
  const first = await front(page).innerText();
  const cards = Number(await page.getByRole("progressbar").getAttribute("max"));
  await app.button("Show answer").click();
  await app.button(/^Again/).click();
  for (let card = 1; card <= cards; card++) {
    await app.button("Show answer").click();
    await (card === cards ? expect(front(page)) : expect(front(page)).not).toHaveText(first);
    await expect(app.button(/^I knew it/)).toBeInViewport({ ratio: 1 });
    await page.keyboard.press("Space");
  }
  await expect(front(page)).toHaveText("That was the last card for now.");

  await app.button("List").click();
  await expect(page.getByRole("article")).toContainText("Argand");
  await app.button("Still reading? Set your place").click();
  await page.getByLabel("The last chapter that I have read").selectOption("1. A Fire on the Shore");
  await app.button("Set my place").click();
  await expect(page.getByRole("article")).toContainText("Pharos");
  await expect(page.getByRole("article")).not.toContainText(/Argand|Bending the Light/);
});
