// Reports that are incomplete, empty, huge or full of markup.
import assert from "node:assert/strict";
import test from "node:test";
import { assertInSight, choose, names, open, textOf } from "./browser.js";
import { flags, write } from "./project.js";
import { saved } from "./samples.js";

test("failed units, approximate sizes and an empty report are each said to be so", async (t) => {
  write("broken.cpp", "#error unfinished");
  const failed = await open(t, ["broken.cpp", "disk/store.cpp", ...flags], { status: 2 });
  await assertInSight(failed.locator("#failed summary"));
  assert.match(await textOf(failed, "#failed"), /Incomplete: 1 unit.*broken.cpp.*unfinished/s);
  assert.deepEqual(await names(failed), ["store()"]);

  const approximate = await open(t, ["--compiler", "g++", "--no-run-compiler", "disk/store.cpp", ...flags]);
  assert.match(await textOf(approximate, ".totals b"), /^~/);
  await choose(approximate, "store()");
  assert.match(await textOf(approximate, ".heading .figures"), /^~\d+ Bframe, approximate/);

  write("plain.cpp", "int main() {}");
  const empty = await open(t, ["plain.cpp", ...flags]);
  assert.equal(await textOf(empty, "h2"), "No coroutines found");
  await empty.locator("#search").press("Enter");
  for (const [tab, command] of [
    ["Tuning", /corosize tune/],
    ["Live", /corosize inspect/],
  ]) {
    await empty.getByRole("link", { name: tab }).click();
    assert.match(await textOf(empty, "#view"), command);
  }
});

test("names, paths, source text and the address stay text", async (t) => {
  const markup = "</script><img src=x onerror=alert(1)><!--";
  write("<img src=x>/markup.cpp", `#include "../task.hpp"\nTask f() { const char* s = "${markup}"; co_await Tick{}; }`);
  const report = saved("<img src=x>/markup.cpp", "disk/store.cpp");
  const [coroutine] = report.coroutines.filter((c) => c.name === "f()");
  coroutine.name = markup;
  Object.assign(coroutine.slots[0].occupants[0], { name: markup, type: markup });
  write("markup.json", JSON.stringify(report));
  const page = await open(t, ["--from", "markup.json"]);
  assert.equal(await page.locator("img").count(), 0);
  await page.locator("#rows tr").last().click();
  await page.reload();
  assert.equal(await textOf(page, "h2"), markup);
  for (const part of [".source", ".frame"]) assert.ok((await textOf(page, part)).includes(markup));
  assert.equal(await page.locator("img").count(), 0);
  await page.goto(page.url().replace(/#.*/, `#coroutine=${encodeURIComponent(markup)}~0`));
  await page.locator(".missing", { hasText: markup }).waitFor();
});

test("10,000 coroutines keep the page small, and each can be found", async (t) => {
  const report = saved("http.cpp");
  const models = report.coroutines;
  report.coroutines = Array.from({ length: 10000 }, (_, index) => ({
    ...models[index % models.length],
    symbol: `s${index}`,
    name: `handler_${index}()`,
    file: `absent/${index % 500}.cpp`,
  }));
  write("large.json", JSON.stringify(report));
  const page = await open(t, ["--from", "large.json"]);
  assert.match(await textOf(page, "#count"), /^10000 of 10,000/);
  assert.ok((await page.locator("*").count()) < 8000);
  await page.fill("#search", "handler_9999");
  assert.deepEqual(await names(page), ["handler_9999()"]);
  const loading = await page.evaluate(() => performance.getEntriesByType("navigation")[0].domComplete);
  t.diagnostic(`loaded in ${Math.round(loading)} ms`);
});
