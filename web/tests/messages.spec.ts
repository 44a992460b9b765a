import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { type Catalogue, translator } from "../src/i18n/server";
import { test } from "./app";
import { almanac, file } from "./books";

const catalogue: Catalogue = JSON.parse(
  readFileSync(new URL("../src/i18n/server.zh.json", import.meta.url), "utf8"),
);
const translate = translator(catalogue);

test("no message in the catalogue is taken for another", () => {
  const filled = (text: string) => text.replace(/\{(\d+)\}/g, "<$1>");
  const entries = Object.entries(catalogue).flatMap(([english, chinese]) =>
    chinese ? { english: filled(english), chinese: filled(chinese) } : [],
  );
  expect(entries.filter(({ english, chinese }) => translate(english) !== chinese)).toEqual([]);
});

test("a message made of several is translated whole, and other people's words stay", () => {
  expect(
    translate("Cannot read Dune: II.pdf: it is password-protected, and that password is wrong."),
  ).toMatch(/^无法读取 Dune.+II\.pdf.+文件有密码保护，而这个密码不对。$/);
  expect(translate("On the worker: box keeps failing (HTTP 500: Out of $& tea).")).toBe(
    "在工作进程上：box 持续出错（HTTP 500: Out of $& tea）。",
  );
  expect(translate("body.focus: String should have at most 500 characters.")).toBe(
    "body.focus: 最多 500 个字符。",
  );
  expect(translate("Their own words. And more.")).toBe("Their own words. And more.");
  expect(translate("words: input should be greater than or equal to 20.")).toMatch(/^words: 不能小于 20/);
});

test("refusals, doubts and stop reasons follow the interface's language", async ({ app, page, endpoint }) => {
  await endpoint.tell("fail 401");
  await app.open(endpoint);
  await page.getByLabel("Add books").setInputFiles(file("blank.txt", ""));
  await expect(page.getByRole("alert")).toContainText("Cannot read blank.txt: the file is empty.");
  await app.button("中文").click();
  await expect(page.getByRole("alert")).toContainText("无法读取 blank.txt：文件是空的。");

  const text = `${almanac(6).buffer}`.replaceAll("## Day", "## Chapter").replace("## Chapter 4", "");
  await page.getByLabel("添加图书").setInputFiles(file("gap.md", text));
  await expect(page.getByText("章节编号跳过了 4。")).toBeVisible();
  await app.button("开始阅读").click();
  await expect(page.getByRole("alert")).toContainText("需要 API 密钥");
  await page.getByText("事件日志").click();
  await expect(page.getByRole("listitem").filter({ hasText: /已停止: .+需要 API 密钥/ })).toBeVisible();
});
