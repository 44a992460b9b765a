import { once } from "node:events";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { type App, test } from "./app";
import { almanac } from "./books";

async function submit(app: App, target: string) {
  app.server.flags = ["--publish", `blog=${target}`];
  await app.open();
  await app.add(almanac(3));
  await app.page.getByText("More options").click();
  await app.page.getByLabel("After approval, publish to").selectOption("blog");
  await app.start();
  await app.reach("In review");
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
  await page.keyboard.press("Escape"); // must not throw the text away
  await app.button("Save the correction").click();
  await expect(page.getByRole("article")).toContainText("The ferry sailed on three foggy days.");

  await app.button("Approve").click();
  await page.getByLabel("Your name").fill("the night desk");
  await app.button("Approve and publish").click();
  await expect(page.getByText("Approved by the night desk")).toBeVisible();
  await expect(page.getByText("Published at")).toBeVisible();
  const files = await readdir(site, { recursive: true, withFileTypes: true });
  const posts = files
    .filter((each) => each.isFile())
    .map((each) => readFile(join(each.parentPath, each.name), "utf8"));
  expect((await Promise.all(posts)).join()).toContain("The ferry sailed on three foggy days.");
  await app.link("Reviews").click();
  await expect(app.heading("Nothing is waiting for review.")).toBeVisible();
});

test("another version warns that it withdraws the report under review", async ({ app, page }) => {
  await submit(app, `folder:${join(app.server.home, "site")}`);
  await app.view("Versions");
  await app.link("Another style or language").click();
  await expect(app.button("Make this version")).toBeEnabled();
  await expect(app.estimate()).not.toContainText("withdraws");
  await page.getByRole("radio", { name: "Study guide" }).check();
  await expect(app.estimate()).toContainText("This withdraws the report that is waiting for review.");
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

  await app.button("It is not there: send it again").click();
  await expect.poll(() => posts).toBe(2);
  await app.button("The post is there").click();
  await app.reach("Ready");
  expect(posts).toBe(2);
});
