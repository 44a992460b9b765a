import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./app";
import { almanac, file, lighthouse, lockedPdf } from "./books";
import { TOKEN } from "./processes";

test("a book goes from upload to download, and nothing is sent before the start", async ({
  app,
  page,
  endpoint,
}) => {
  await app.open(endpoint);
  await app.add(lighthouse);
  await app.button("Preview Bending the Light").click();
  await expect(app.source()).toContainText("A strong tower is of little use");
  await app.button("Close the book").click();
  await page.getByRole("checkbox", { name: "The Empty Tower" }).uncheck();
  await page.getByRole("radio", { name: "Study guide" }).check();
  await expect(app.estimate()).toContainText(/About \$0\.\d+/);
  await expect(app.estimate()).toContainText(new URL(await endpoint.url).host);
  expect(await endpoint.tell("report")).toEqual([]);

  await app.start();
  await expect(page.getByText("Written by the language model gpt-4o-mini.")).toBeVisible();
  await expect(page.getByText("This report covers only 5 of 6 chapters.")).toBeInViewport();
  await app.view("Downloads");
  await page.reload();
  const download = async (format: string) => {
    const [saved] = await Promise.all([
      page.waitForEvent("download"),
      app.link(`Download ${format}`).click(),
    ]);
    return readFile(await saved.path(), "latin1");
  };
  expect(await download("PDF")).toMatch(/^%PDF/);
  const report = JSON.parse(await download("JSON"));
  expect(report.style).toBe("study");
  expect(report.chapters).toHaveLength(5);
  expect(report.chapters.at(-1).title).toBe("The Keeper's Night");

  const calls = await endpoint.tell("report");
  expect(await download("EPUB")).toMatch(/^PK/);
  expect(await endpoint.tell("report")).toEqual(calls);
});

test("dropped books join the library, where they can be found and deleted", async ({ app, page }) => {
  await app.open();
  await expect(app.heading("What shall we read?")).toBeVisible();
  const files = [lighthouse, file("blank.txt", ""), almanac(3)].map(({ name, buffer }) => ({
    name,
    text: `${buffer}`,
  }));
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const { name, text } of files) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
  const books = page.getByRole("main").getByRole("listitem");
  await expect(books).toHaveCount(2);
  await expect(page.getByRole("alert")).toContainText("blank.txt could not be added.");

  await page.getByLabel("Search the library").fill("ferry");
  await expect(books).toHaveText([/The Ferry Almanac.*Not started/]);
  await app.button("Delete The Ferry Almanac").click();
  await app.button("Delete").click();
  await expect(page.getByText("No title, author or subject matches.")).toBeVisible();
  await page.reload();
  await page.getByLabel("Search the library").clear();
  await expect(books).toHaveText([/The Lighthouse Ledger/]);
});

test("a browser with no cookie sees no book until it is given the token", async ({ app, page }) => {
  await app.open();
  await app.button("or try a short sample").click();
  await expect(app.heading("The Lighthouse Ledger")).toBeVisible();
  await page.context().clearCookies();
  await page.reload();
  await page.getByLabel("Link or token").fill("not-the-token");
  await app.button("Sign in").click();
  await expect(page.getByRole("alert")).toHaveText("That is not this server’s token.");
  await page.getByLabel("Link or token").fill(`${app.server.url}/launch?token=${TOKEN}`);
  await app.button("Sign in").click();
  await expect(app.heading("The Lighthouse Ledger")).toBeVisible();
});

test("each file's notice stays until it is dealt with, and a PDF shows its cover", async ({ app, page }) => {
  await app.open();
  await page
    .getByLabel("Add books")
    .setInputFiles([
      almanac(3),
      { ...almanac(3), name: "copy.md" },
      lockedPdf("ebb tide"),
      { ...lockedPdf("neap"), name: "second.pdf" },
    ]);
  const first = page.getByRole("alert").filter({ hasText: "tides.pdf" });
  await expect(page.getByLabel("Password")).toHaveCount(2);
  await app.link("The Ferry Almanac").first().click();
  await expect(app.heading("Chapters to read")).toBeVisible();
  await page.goBack();
  await expect(page.getByText("copy.md is already in the library, as almanac.md.")).toBeVisible();
  for (const password of ["flood", "ebb tide"]) {
    await first.getByLabel("Password").fill(password);
    await first.getByRole("button", { name: "Open" }).click();
    if (password === "flood") await expect(first).toContainText("wrong");
  }
  const cover = page.getByRole("main").locator("img");
  await expect(cover).toHaveJSProperty("naturalWidth", 420);
  await expect(page.getByRole("alert")).toContainText("second.pdf");
  await cover.click();
  await expect(app.heading("Chapters to read")).toBeVisible();
  await expect(cover).toBeVisible();
  await app.start();
  await app.reach("Ready");
  await expect(page.getByRole("complementary", { name: "This book" }).locator("img")).toBeVisible();
});

test("a cut-off upload is tried again, and editions and damaged books can be told apart", async ({
  app,
  page,
}) => {
  await app.open();
  await page.route("**/api/jobs", (route) => route.abort(), { times: 1 });
  await page.getByLabel("Add books").setInputFiles(almanac(3));
  await app.button("Try again").click();
  await expect(app.heading("Chapters to read")).toBeVisible();
  const job = page.url().split("/").at(-1);
  await page.goBack();
  await app.add({ ...almanac(4), name: "revised.md" });
  await page.goBack();
  const books = page.getByRole("main").getByRole("listitem");
  await expect(books).toHaveText([/revised\.md.*Added \w+/, /almanac\.md.*Added \w+/]);
  await app.button("Delete The Ferry Almanac (revised.md)").click();
  await expect(page.getByRole("dialog")).toContainText("revised.md");
  await app.button("Delete").click();
  await expect(books).toHaveCount(1);

  await writeFile(join(app.server.home, "library", `${job}.json`), "{");
  await app.button("Delete almanac.md").click();
  await app.button("Delete").click();
  await expect(app.heading("What shall we read?")).toBeVisible();
});

test("a text that is not in the expected encoding asks for its own", async ({ app, page }) => {
  await writeFile(join(app.server.home, "config.toml"), '[defaults]\nencoding = "utf-8"\n');
  await app.open();
  const text = `${almanac(3).buffer}`.replace("Ferry", "Café");
  await page.getByLabel("Add books").setInputFiles({ ...almanac(3), buffer: Buffer.from(text, "latin1") });
  await page.getByLabel("Text encoding").fill("windoze");
  await app.button("Open").click();
  await expect(page.getByRole("alert")).toContainText("no text encoding called 'windoze'");
  await page.getByLabel("Text encoding").fill("windows-1252");
  await app.button("Open").click();
  await expect(app.heading("The Café Almanac")).toBeVisible();
});

test("a long shelf comes a page at a time, and keeps its place", async ({ app, page }) => {
  await app.open();
  await page.getByLabel("Add books").setInputFiles(Array.from({ length: 62 }, (_, n) => almanac(n + 2)));
  const books = page.getByRole("main").getByRole("listitem");
  await expect(app.button("Show more")).toBeVisible();
  await expect(page.getByText(/^Opening/)).toBeHidden();
  await expect(books).toHaveCount(60);
  await app.button("Show more").click();
  await expect(books).toHaveCount(62);
  await books.last().getByRole("link").click();
  await expect(app.heading("Chapters to read")).toBeVisible();
  await page.goBack();
  await expect(books.nth(61)).toBeInViewport();

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([], "blank.txt"));
    return transfer;
  });
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByRole("alert")).toBeInViewport({ ratio: 1 });
});
