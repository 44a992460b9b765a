import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { test } from "./app";
import { harbour, lighthouse } from "./books";

test("the library is searched by text and asked, and a book is sent only with consent", async ({
  app,
  page,
  endpoint,
}) => {
  const library = () => page.goto(`${app.server.url}/#/`);
  await app.open();
  await app.add(harbour);
  await app.server.kill();
  await app.open(endpoint);
  await app.add(lighthouse);
  await library();

  await page.getByRole("searchbox").fill("neap tide");
  await app.link("The Harbour Year, Tides").click();
  await expect(app.marked().last()).toContainText("A neap tide comes with the half moon");
  await app.button("Close the book").click();
  await page.goBack();
  await expect(page.getByRole("searchbox")).toHaveValue("neap tide");
  await expect(app.link("The Harbour Year, Tides")).toBeVisible();

  await app.link("Ask the library").click();
  await page.getByLabel("Your question").fill("When does a neap tide come?");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status").filter({ hasText: "were left out" })).toContainText(
    "The Harbour Year",
  );
  await app.button(/^Send their passages to/).click();
  await expect(page.getByText("2 books were searched")).toBeVisible();
  await expect(app.link("[1]").first()).toBeVisible();
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});
