// Makes a page, and opens it from file:// in headless Chromium with no network.
import assert from "node:assert/strict";
import { join } from "node:path";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { directory } from "./project.js";
import { makePage } from "./samples.js";

const WINDOWS = [
  [1920, 1080],
  [1280, 720],
  [1000, 720],
  [400, 800],
];

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

// Fails the test if the page throws, opens a dialog or asks for any other file.
export async function open(t, words, { status = 0 } = {}) {
  makePage(words, status);
  const context = await browser.newContext({ offline: true, viewport: { width: 1280, height: 720 } });
  const page = await context.newPage();
  context.setDefaultTimeout(20000);
  const address = pathToFileURL(join(directory, "report.html")).href;
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  page.on("request", (request) => request.url().split("#")[0] !== address && problems.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(address);
  return page;
}

// One test for each width of the window. `prepare` gives the arguments of the report, which they share.
export function atEachWidth(name, prepare, check) {
  test(name, async (t) => {
    const page = await open(t, prepare());
    const address = page.url();
    for (const [width, height] of WINDOWS) {
      await page.setViewportSize({ width, height });
      await page.goto(address);
      await t.test(`${width} px`, () => check(page, width));
    }
  });
}

export const textOf = (page, selector) => page.locator(selector).first().textContent();
export const textsOf = (page, selector) => page.locator(selector).allTextContents();
export const names = (page) => textsOf(page, "#rows .name");
export const choose = (page, name) =>
  page
    .locator("#rows tr", { has: page.getByText(name, { exact: true }) })
    .first()
    .click();

export const scrollOf = (page) =>
  page.evaluate(() => {
    const [list, view, source] = ["#scroll", "#view", ".source .body"].map((s) => document.querySelector(s).scrollTop);
    return { window: scrollY, list, view, source };
  });

// All of it must be on the screen, with nothing above it.
export async function assertInSight(locator) {
  const isInSight = await locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const points = [
      [left + 2, top + 2],
      [right - 2, bottom - 2],
    ];
    return points.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
  });
  assert.ok(isInSight, `${locator} is out of sight`);
}
