// The HTML report in a real browser. It leaves screenshots in the current directory.
import assert from "node:assert/strict";
import { join } from "node:path";
import test, { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { corosize, directory, flags, write } from "./project.js";

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

// Fails the test if the page throws, opens a dialog or asks for any other file.
async function open(t, words, colorScheme = "light") {
  corosize(0, "report", "--format", "html", "-o", "report.html", ...words);
  const page = await browser.newPage({ colorScheme, offline: true, viewport: { width: 1500, height: 940 } });
  const address = pathToFileURL(join(directory, "report.html")).href;
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  page.on("request", (request) => request.url() !== address && problems.push(request.url()));
  t.after(() => assert.deepEqual(problems, []));
  await page.goto(address);
  return page;
}

const saved = (...files) => JSON.parse(corosize(0, "report", "--fixes", "--format", "json", ...files, ...flags));
const names = (page) => page.locator("#table .name").allTextContents();

test("a coroutine has its frame, source, chain and fixes, in light and dark", async (t) => {
  const serve = saved("http.cpp").coroutines.find((c) => c.name.startsWith("serve("));
  const backgrounds = [];
  for (const scheme of ["light", "dark"]) {
    const page = await open(t, ["--fixes", "http.cpp", ...flags], scheme);
    await page.locator("#table tr", { hasText: "serve(" }).click();
    assert.equal(await page.locator(".figures b").first().textContent(), `${serve.size} B`);
    const row = page.locator('.frame tr[data-cause="in-scope"]').first();
    assert.ok((await row.locator(".held").count()) > 0);
    await row.hover();
    assert.match(await page.locator(".source .lit").textContent(), /char line\[/);
    assert.ok((await page.locator(".fix .added").count()) > 0);

    const [root, callee] = await page.locator(".link").evaluateAll((links) => links.map((link) => link.getBoundingClientRect().width));
    assert.ok(Math.abs(callee / root - (1 - serve.size / serve.chain.peak_bytes)) < 0.01);
    await page.screenshot({ path: `report-${scheme}.png` });
    backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    await page.click("#theme");
    backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    await page.setViewportSize({ width: 420, height: 900 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await page.screenshot({ path: `report-${scheme}-narrow.png`, fullPage: true });
  }
  assert.notEqual(backgrounds[0], backgrounds[2]);
  assert.deepEqual([backgrounds[1], backgrounds[3]], [backgrounds[2], backgrounds[0]]);
});

test("the keyboard alone searches, chooses and sorts", async (t) => {
  const page = await open(t, ["frames.cpp", ...flags]);
  await page.keyboard.press("/");
  await page.keyboard.type("loop_");
  const found = await names(page);
  assert.ok(found.length > 1 && found.every((name) => name.startsWith("loop_")));
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  assert.equal(await page.locator("h2").textContent(), found[1]);
  for (let column = 0; column < 4; ++column) await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  assert.deepEqual(await names(page), found.toSorted());
  await page.keyboard.press("Enter");
  assert.deepEqual(await names(page), found.toSorted().reverse());
  await page.reload();
  assert.equal(await page.locator("h2").textContent(), found[1]);
});

test("names and source text stay text", async (t) => {
  const markup = "</script><img src=x onerror=alert(1)><!--";
  write("markup.cpp", `#include "task.hpp"\nTask f() { const char* s = "${markup}"; co_await Tick{}; }`);
  const report = saved("markup.cpp");
  report.coroutines[0].name = report.coroutines[0].slots[0].occupants[0].name = markup;
  write("markup.json", JSON.stringify(report));
  const page = await open(t, ["--from", "markup.json"]);
  assert.equal(await page.locator("h2").textContent(), markup);
  assert.ok((await page.locator(".source").textContent()).includes(markup));
  assert.equal(await page.locator("img").count(), 0);
});

test("10,000 coroutines keep the page small, and each can be found", async (t) => {
  const report = saved("http.cpp");
  const models = report.coroutines;
  report.coroutines = Array.from({ length: 10000 }, (_, index) =>
    ({ ...models[index % models.length], symbol: `s${index}`, name: `handler_${index}()`, file: `absent/${index % 500}.cpp` }));
  write("large.json", JSON.stringify(report));
  const page = await open(t, ["--from", "large.json"]);
  assert.match(await page.locator("#count").textContent(), /^10000 of 10000/);
  assert.ok((await page.locator("*").count()) < 5000);
  const searching = await page.evaluate(() => {
    const start = performance.now();
    Object.assign(document.getElementById("search"), { value: "handler_9999" }).dispatchEvent(new Event("input"));
    return performance.now() - start;
  });
  assert.deepEqual(await names(page), ["handler_9999()"]);
  const loading = await page.evaluate(() => performance.getEntriesByType("navigation")[0].domComplete);
  t.diagnostic(`loaded in ${Math.round(loading)} ms, searched in ${Math.round(searching)} ms`);
});

test("a report with no coroutines says so", async (t) => {
  write("plain.cpp", "int main() {}");
  const page = await open(t, ["plain.cpp", ...flags]);
  assert.equal(await page.locator("#summary").textContent(), "No coroutines found.");
});

test("with a measurement, the table is ranked by live bytes", async (t) => {
  const { symbol, size, name } = saved("http.cpp").coroutines.at(-1);
  const frames = [{ symbol, size, count: 1000000 }];
  write("live.json", JSON.stringify({ schema_version: 1, bytes: 0, frames, stacks: [] }));
  const page = await open(t, ["--measured", "live.json", "http.cpp", ...flags]);
  assert.ok((await names(page))[0].startsWith(name.split("(")[0]));
  assert.equal(await page.locator("#table td").nth(1).textContent(), `${size * 1000000}`);
});
