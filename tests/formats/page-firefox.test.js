// The main path in Firefox. Playwright drives only its own build of Firefox, so this uses Puppeteer.
import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { lowContrasts } from "./contrast.js";
import { directory, flags } from "./project.js";
import { makePage, project } from "./samples.js";

test("Firefox searches, opens a coroutine, reads a suspension and a fix, follows a callee and goes back", async (t) => {
  makePage(["--fixes", ...project, ...flags]);
  const browser = await launch({ browser: "firefox", executablePath: process.env.FIREFOX });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  const textsOf = (selector) => page.$$eval(selector, (all) => all.map((element) => element.textContent));
  const boxOf = (selector) => page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
  const opened = (name) => page.waitForFunction((name) => document.querySelector("h2")?.textContent === name, {}, name);

  for (const width of [1280, 400]) {
    await t.test(`${width} px`, async () => {
      await page.setViewport({ width, height: 720 });
      await page.goto(pathToFileURL(join(directory, "report.html")).href);
      await page.type("#search", "server");
      assert.deepEqual(await textsOf("#rows .name"), ["parent(int)", "child()"]);
      await page.click("#rows tr");
      await opened("parent(int)");
      const [frame, source] = [await boxOf(".frame"), await boxOf(".source")];
      assert.ok(frame.height > 150 && source.height > 150 && source.right <= width);
      assert.ok(width > 1080 ? frame.right <= source.left : frame.bottom <= source.top + 1);

      await page.click(".grid tbody tr:first-child code");
      await page.click('.grid tbody tr:nth-child(2) [data-state="1"]');
      assert.match(`${await textsOf(".source .lit")}`, /char reply.*needed: reply 600 B/);
      assert.match(`${await textsOf('.note[data-use="held"]')}`, /line 2000 B/);
      await page.keyboard.press("ArrowUp");
      assert.match(`${await textsOf(".source .lit")}`, /char line/);
      await page.click(".fix summary");
      assert.ok((await boxOf(".fix pre")).width > (await boxOf("#view")).width - 50);
      assert.deepEqual(await page.evaluate(lowContrasts), []);
      await page.screenshot({ path: `firefox-${width}.png` });

      await page.$eval(".chain a", (link) => link.scrollIntoView());
      const before = await boxOf(".chain a");
      await page.click(".chain a");
      await opened("child()");
      await page.evaluate(() => history.back());
      await opened("parent(int)");
      assert.ok(Math.abs((await boxOf(".chain a")).top - before.top) <= 1);
      assert.match(`${await textsOf(".source .suspended")}`, /co_await pass/);
      assert.deepEqual(problems, []);
    });
  }
});
