import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { type App, test } from "./app";
import { almanac } from "./books";
import type { Endpoint } from "./processes";

async function stopOnABadKey(app: App, endpoint: Endpoint) {
  await endpoint.tell("fail 401");
  await app.open(endpoint);
  await app.add(almanac(3));
  await app.start();
  await app.reach("Stopped");
}

test("a server killed mid-job goes on by itself, and buys no saved answer again", async ({
  app,
  page,
  endpoint,
}) => {
  await endpoint.tell("hold 8");
  await app.open(endpoint);
  await app.add(almanac(24));
  await app.start();
  const soFar = page.getByRole("region", { name: "Read so far" });
  await soFar
    .getByText(/^Day \d+$/)
    .first()
    .click();
  await expect(soFar.getByRole("paragraph").first()).toBeVisible();
  await expect(soFar.getByRole("group")).toHaveCount(8);
  await expect(page.getByRole("list", { name: "Steps" })).toContainText(/Split Done.*Read 8 of 24/);

  await app.server.kill();
  await expect(page.getByRole("alert")).toContainText("Bookgist is not answering.");
  await endpoint.tell("answer");
  await app.server.start();
  await app.reach("Ready");
  await expect(page.getByRole("alert")).toBeHidden();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText(/Split Restored.*Read Done/);
  const read = (await endpoint.tell("report")).filter((digest) => digest.startsWith("read:"));
  expect(read).toHaveLength(24);
});

async function cancelWithCallsInFlight(app: App, endpoint: Endpoint) {
  await endpoint.tell("hold 0");
  await app.open(endpoint);
  await app.add(almanac(3));
  await app.start();
  const job = `${app.server.url}/api/jobs/${app.page.url().match(/books\/([^/]+)/)?.[1]}`;
  await expect
    .poll(async () => (await (await app.page.request.get(job)).json()).in_flight)
    .toBeGreaterThan(0);
  await app.button("Cancel").click();
  await expect(app.page.getByText(/Waiting for \d+ calls? in flight/)).toBeVisible();
}

test("a cancel waits for the calls in flight, and none is bought again", async ({ app, page, endpoint }) => {
  await cancelWithCallsInFlight(app, endpoint);
  await endpoint.tell("release");
  await app.reach("Cancelled");
  await expect(page.getByText("lost in flight")).toBeHidden();
  await app.button("Resume").click();
  await app.reach("Ready");
  expect((await endpoint.tell("report")).filter((digest) => digest.startsWith("read:"))).toHaveLength(3);
});

test("a start past the default limit waits until a higher one is accepted", async ({
  app,
  page,
  endpoint,
}) => {
  await endpoint.tell("hold 0");
  await app.open(endpoint, "a-model-of-unknown-price");
  await app.add(almanac(365));
  await expect(app.estimate()).toContainText("$15 in and $75 out per million tokens");
  await expect(app.estimate()).toContainText("past the default spending limit");
  await expect(app.button("Start reading")).toBeDisabled();

  const allow = app.button(/^Allow up to/);
  const offered = Number((await allow.innerText()).split("$")[1]);
  expect(offered).toBeGreaterThan(10);
  await allow.click();
  await expect(app.estimate()).toContainText(`will be $${offered}.00`);
  await page.getByText("More options").click();
  await expect(page.getByLabel("Spending limit")).toHaveValue(`${offered}`);
  expect(await endpoint.tell("report")).toEqual([]);
  expect(await app.optionsSentBy("Start reading")).toEqual({ max_cost: offered });
  await app.reach("Reading");
});

test("dropped calls are reported, and the job stays cancelled after a restart until it is resumed", async ({
  app,
  page,
  endpoint,
}) => {
  await cancelWithCallsInFlight(app, endpoint);
  await page.reload();
  await expect(page.getByText("Dropped calls may still be billed")).toBeVisible();
  await app.button("Drop the calls and stop now").click();
  await app.reach("Cancelled");
  await expect(page.getByText(/lost in flight may have been billed too, probably about \$/)).toBeVisible();
  await app.server.kill();
  await endpoint.tell("answer");
  await app.server.start();
  await page.reload();
  await app.reach("Cancelled");
  await app.button("Resume").click();
  await app.reach("Ready");
});

test("each stop says why, and its button mends it", async ({ app, page, endpoint }) => {
  await endpoint.tell("fail 401");
  await app.open(endpoint);
  await app.add(almanac(6));
  await page.getByText("More options").click();
  await page.getByLabel("Spending limit").fill("0");
  await expect(app.estimate()).toContainText("This would pass the spending limit");
  await app.start();
  await expect(page.getByText("The spending limit is reached")).toBeVisible();
  await page.getByLabel("Spending limit").fill("0");
  await app.button("Raise the limit and resume").click();
  await expect(page.getByLabel("Spending limit")).toHaveJSProperty(
    "validationMessage",
    "Give a limit above $0.00.",
  );
  await page.getByLabel("Spending limit").fill("5");
  await app.button("Raise the limit and resume").click();

  await expect(page.getByRole("alert")).toContainText("The key is missing or was refused");
  await endpoint.tell("refuse");
  await app.button("Try again").click();

  await app.reach("Has gaps");
  await endpoint.tell("answer");
  await page.getByText("missing from this report").click();
  await app.button("Day 2").click();
  await expect(app.marked()).toContainText("On day 2 the ferry");
  await app.button("Try the missing parts again").click();
  await app.reach("Ready");
  await expect(page.getByText("missing from this report")).toBeHidden();
});

test("a checkpoint of another version is rebuilt when asked", async ({ app, page, endpoint }) => {
  await stopOnABadKey(app, endpoint);
  const files = await readdir(app.server.home, { recursive: true });
  const checkpoint = join(app.server.home, files.find((name) => name.endsWith("checkpoint.json")) ?? "");
  await writeFile(
    checkpoint,
    JSON.stringify({ ...JSON.parse(`${await readFile(checkpoint)}`), version: 99 }),
  );
  await endpoint.tell("answer");
  await app.button("Try again").click();
  await expect(page.getByRole("alert")).toContainText("begun by another version");
  await app.button("Rebuild and resume").click();
  await app.reach("Ready");
});

test("a stopped job moves to the server's new model only when asked", async ({ app, page, endpoint }) => {
  await stopOnABadKey(app, endpoint);
  await app.server.kill();
  await endpoint.tell("answer");
  app.server.environment.BOOKGIST_MODEL = "gpt-4o";
  await app.server.start();
  await page.reload();
  await app.link("Use the server’s model").click();
  await expect(app.estimate()).toContainText(/gpt-4o(?!-mini)/);
  expect(await endpoint.tell("report")).toEqual([]);
  await app.button("Make this version").click();
  await expect(page.getByText("Written by the language model gpt-4o.")).toBeVisible();
});

test("an added output and another style show their cost, and earlier versions stay", async ({
  app,
  page,
  endpoint,
}) => {
  await endpoint.tell("people"); // Otherwise the fake takes every term for a person too.
  await app.open(endpoint);
  await app.add(almanac(6));
  await page.getByRole("checkbox", { name: "Glossary" }).uncheck();
  expect(await app.optionsSentBy("Start reading")).not.toHaveProperty("max_cost");
  await app.reach("Ready");
  await expect(app.heading("The Ferry Almanac")).toBeVisible();
  await expect(page.getByText("This report covers only")).toBeHidden();

  await app.view("Glossary");
  await expect(app.estimate()).toContainText("6 of 6 passages already read");
  expect(await app.optionsSentBy("Add glossary")).not.toHaveProperty("max_cost");
  await expect(page.getByRole("term").first()).toBeVisible();

  await app.view("Versions");
  await app.link("Another style or language").click();
  await page.getByRole("radio", { name: "Technical digest" }).check();
  await expect(app.estimate()).toContainText("6 of 6 passages already read");
  await expect(app.estimate().getByRole("listitem")).toHaveText([
    "Style: Executive brief → Technical digest",
  ]);
  expect(await app.optionsSentBy("Make this version")).toEqual({ style: "technical" });
  await expect(page.getByRole("article")).toContainText("Technical digest");

  await app.view("Versions");
  await expect(app.link("Read")).toHaveCount(3);
  await app.link("Read").last().click();
  await page.reload();
  await expect(page.getByText("You are reading an earlier version.")).toBeVisible();
  await expect(page.getByRole("article")).toContainText("Executive brief");
  const answered = await endpoint.tell("report");
  expect(new Set(answered).size).toBe(answered.length);
});

test("choices survive a reload, a doubtful limit is pointed out, and only the button starts", async ({
  app,
  page,
  endpoint,
}) => {
  await endpoint.tell("hold 0");
  app.server.flags = ["--jobs", "1"];
  await app.open(endpoint, "a-model-of-unknown-price");
  await app.add(almanac(3));
  await page.getByRole("checkbox", { name: "Day 2" }).uncheck();
  await page.getByRole("radio", { name: "Study guide" }).check();
  const [more, limit] = [page.getByText("More options", { exact: true }), page.getByLabel("Spending limit")];
  await more.click();
  await page.getByLabel("Focus").fill("fog");
  await expect(app.button("Start reading")).toBeEnabled();
  await page.getByLabel("Focus").press("Enter");
  await page.reload();
  await expect(page.getByRole("checkbox", { name: "Day 2" })).not.toBeChecked();

  const cost = Number(
    (
      await app
        .estimate()
        .getByText(/^About/)
        .innerText()
    ).split("$")[1],
  );
  await more.click();
  await limit.fill("-1");
  await expect(page.getByText("cannot be below zero")).toBeVisible();
  await limit.fill(`${cost + 0.02}`);
  await expect(app.estimate()).toContainText("close to the spending limit");
  await limit.clear();
  await limit.press("e");
  await more.click();
  await app.start();
  await expect(limit).toBeFocused();
  await limit.press("Backspace");
  expect(await app.optionsSentBy("Start reading")).toEqual({ style: "study", focus: "fog", chapters: "1,3" });
  await app.reach("Reading");

  await app.link("Library").click();
  await app.add(almanac(4));
  await app.start();
  await app.reach("Queued");
  await app.button("Cancel").click();
  await app.link("Change the choices").click();
  await expect(app.heading("Chapters to read")).toBeVisible();
});
