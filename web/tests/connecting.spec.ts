import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { test } from "./app";
import { almanac } from "./books";

const KEY = "sk-pasted-in-the-browser-93b1";

test("a fresh data folder leads through connecting a model to a report", async ({ app, page, endpoint }) => {
  app.server.environment.OPENAI_API_KEY = "another-program's";
  await app.open();
  await expect(page.getByText("highlights, not a summary")).toBeVisible();
  await app.button("Choose a provider").click();
  await page.getByLabel("Provider").selectOption("other");
  await page.getByLabel("Address").fill(await endpoint.url);
  await page.getByLabel("API key").fill(KEY);
  await app.button("List its models").click();
  await expect(page.getByRole("option", { name: "gpt-4o-mini · about $0.10 a book" })).toBeAttached();
  await endpoint.tell("fail 401");
  await app.button("Test and connect").click();
  await expect(page.getByRole("alert")).toContainText("did not accept the API key");
  await endpoint.tell("answer");
  await app.button("Test and connect").click();
  await expect(page.getByRole("dialog")).toContainText(/The test passed.*costs about \$0\.10.*keyring/);
  await app.button("Done").click();

  await app.read(almanac(2));
  await app.view("Overview");
  await expect(page.getByText("Written by the language model gpt-4o-mini.")).toBeVisible();
  expect(await readFile(app.server.keyring, "utf8")).toContain(KEY);
  expect(app.server.log).not.toContain(KEY);

  await app.link("Settings").click();
  await app.button("Disconnect").click();
  await expect(app.button("Connect a model")).toBeVisible();
  expect(await readFile(app.server.keyring, "utf8")).not.toContain(KEY);
});

test("highlights lead to a running Ollama, and then to a summary", async ({ app, endpoint }) => {
  app.server.environment.OLLAMA_HOST = new URL(await endpoint.url).host;
  await app.open();
  await expect(app.button("Use gpt-4o-mini")).toBeVisible();
  await app.add(almanac(2));
  await expect(app.estimate()).toContainText("highlights, not a summary");
  await expect(app.button("Connect a model")).toBeVisible();
  await app.start();
  await app.reach("Ready");
  await app.view("Highlights");
  await app.button("Connect a model").click();
  await app.button("Use gpt-4o-mini").click();
  await app.button("Done").click();
  await app.link("Summarise it with gpt-4o-mini").click();
  await expect(app.estimate()).toContainText("The book is sent to gpt-4o-mini");
});

test("a page that shows an earlier model's price starts nothing", async ({ app, page, endpoint }) => {
  const address = await endpoint.url;
  const connectElsewhere = (model: string) =>
    page.request.put(`${app.server.url}/api/connection`, {
      data: { address, model },
      headers: { Origin: app.server.url },
      failOnStatusCode: true,
    });
  await app.open();
  await connectElsewhere("gpt-4o-mini");
  await page.reload();
  await app.add(almanac(2));
  await expect(app.button("Start reading")).toBeEnabled();
  await connectElsewhere("gpt-4o");
  await app.button("Start reading").click();
  await expect(page.getByRole("alert")).toContainText("The model has changed");
  await expect(page.getByLabel("Written by")).toContainText("gpt-4o ·");
  expect(await endpoint.tell("report")).toHaveLength(2); // These are the two tests of a model.
});

test("a key that ended with the server is pasted again, and the book goes on", async ({
  app,
  page,
  endpoint,
}) => {
  app.server.environment.TEST_KEYRING = ""; // This machine has none.
  await app.open();
  await app.add(almanac(2));
  await page.getByRole("radio", { name: "Study guide" }).check();
  const paste = async () => {
    await page.getByLabel("Provider").selectOption("other");
    await page.getByLabel("Address").fill(await endpoint.url);
    await page.getByLabel("API key").fill(KEY);
    await app.button("List its models").click();
    await app.button("Test and connect").click();
    await expect(page.getByRole("dialog")).toContainText("lasts only until Bookgist stops");
    await app.button("Done").click();
  };
  await app.button("Connect a model").click();
  await paste();
  await expect(app.estimate()).toContainText("The book is sent to gpt-4o-mini");
  await endpoint.tell("stall");
  expect((await app.optionsSentBy("Start reading")).style).toBe("study");
  await app.reach("Reading");

  await app.server.kill();
  await endpoint.tell("answer");
  await app.server.start();
  await app.reach("Stopped");
  await app.button("Paste a key").click();
  await paste();
  await app.button("Try again").click();
  await app.reach("Ready");
});
