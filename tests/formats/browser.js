// Makes a page, and opens it from file:// in headless Chromium with no network.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { corosize, directory, flags } from "./project.js";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

export const makePage = (words, status = 0) =>
  corosize(status, "report", "--format", "html", "-o", "report.html", ...words);

// Fails the test if the page throws, opens a dialog or asks for any other file.
export async function open(t, words, { colorScheme = "light", width = 1280, height = 720, status = 0 } = {}) {
  makePage(words, status);
  const page = await browser.newPage({ colorScheme, offline: true, viewport: { width, height } });
  page.setDefaultTimeout(20000);
  const address = pathToFileURL(join(directory, "report.html")).href;
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  page.on("request", (request) => request.url().split("#")[0] !== address && problems.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(address);
  return page;
}

export const saved = (...files) => JSON.parse(corosize(0, "report", "--fixes", "--format", "json", ...files, ...flags));
export const textOf = (page, selector) => page.locator(selector).first().textContent();
export const textsOf = (page, selector) => page.locator(selector).allTextContents();
export const names = (page) => textsOf(page, "#rows .name");
export const choose = (page, name) =>
  page
    .locator("#rows tr", { has: page.getByText(name, { exact: true }) })
    .first()
    .click();

// Whether all of it is on the screen, with nothing above it.
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const points = [
      [left + 2, top + 2],
      [right - 2, bottom - 2],
    ];
    return points.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
  });
