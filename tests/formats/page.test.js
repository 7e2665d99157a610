// The HTML report in a real browser. It leaves screenshots in the current directory.
import assert from "node:assert/strict";
import test from "node:test";
import { choose, isInSight, makePage, names, open, saved, textOf, textsOf } from "./browser.js";
import { corosize, flags, write } from "./project.js";

const PRELUDE = '#include "task.hpp"\n#include <cstdio>\n';
const repeat = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
const holding = (bytes) => `{ char b[${bytes}]; std::fgets(b, ${bytes}, stdin); co_await Tick{}; std::puts(b); }`;
const backgroundOf = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

write(
  "net/server.cpp",
  `${PRELUDE}Task child() ${holding(900)}
Task pass() { return child(); }
Task parent(int id) {
  char line[2000];
  std::snprintf(line, sizeof line, "%d", id); std::puts(line);
  char reply[600];
  std::fgets(reply, sizeof reply, stdin);
  co_await pass();
  std::puts(reply);
  co_await Tick{};
}`,
);
write("disk/store.cpp", `${PRELUDE}Task store() ${holding(300)}`);
const project = ["net/server.cpp", "disk/store.cpp"];
const sizes = Object.fromEntries(saved(...project).coroutines.map((c) => [c.name, c]));

test("Back returns from a child to its parent, and from there to the overview", async (t) => {
  const page = await open(t, [...project, ...flags]);
  await choose(page, "parent(int)");
  await page.locator(".chain a", { hasText: "child()" }).click();
  assert.equal(await textOf(page, "h2"), "child()");
  await page.goBack();
  await page.locator("h2", { hasText: "parent(int)" }).waitFor();
  await page.goBack();
  await page.locator(".map").waitFor();
  await page.goForward();
  await page.locator("h2", { hasText: "parent(int)" }).waitFor();
});

test("a reload keeps the search, the order, the theme and what is chosen", async (t) => {
  const page = await open(t, [...project, ...flags]);
  const light = await backgroundOf(page);
  await page.fill("#search", "server.cpp");
  await page.getByRole("button", { name: "Size" }).click();
  await page.click("#theme");
  await choose(page, "parent(int)");
  await page.selectOption(".frame select", { label: "co_await on :10" });
  await page.locator(".grid tbody tr", { hasText: "reply" }).locator("code").click();
  await page.reload();
  assert.deepEqual(await names(page), ["child()", "parent(int)"]);
  assert.equal(await page.inputValue("#search"), "server.cpp");
  assert.notEqual(await backgroundOf(page), light);
  assert.match(await textOf(page, ".source .suspended"), /co_await pass/);
  assert.match(await textOf(page, ".source .lit"), /char reply/);
});

test("a link finds its coroutine in a later report, or says that it is not there", async (t) => {
  const lambda = (name, bytes) => `auto ${name} = []() -> Task ${holding(bytes)}; run(${name}());\n`;
  const version = (functions, lambdas) => write("moving.cpp", `${PRELUDE}${functions}\nint main() {\n${lambdas}}`);
  version(`Task stays() ${holding(500)}\nTask goes() ${holding(400)}`, lambda("old", 300) + lambda("kept", 200));
  const page = await open(t, ["moving.cpp", ...flags]);
  const links = [];
  for (let row = 0; row < 4; ++row) {
    await page.locator("#rows tr").nth(row).click();
    links.push(page.url());
  }
  version(`Task first() ${holding(9000)}\n\nTask stays() ${holding(40)}`, lambda("kept", 200) + lambda("fresh", 300));
  makePage(["moving.cpp", ...flags]);
  const follow = async (link) => {
    await page.goto("about:blank");
    await page.goto(link);
    return textOf(page, "#view");
  };
  assert.match(await follow(links[0]), /^stays\(\)/);
  assert.match(await follow(links[1]), /^goes is not in this report/);
  assert.match(await follow(links[2]), /is not in this report/);
  assert.match(await follow(links[3]), /auto kept =/);
  assert.match(await follow(links[0].replace(/#.*/, "#1")), /is not in this report/);
});

test("a suspension shows in the source what it needs and what it only holds", async (t) => {
  const page = await open(t, [...project, ...flags]);
  await choose(page, "parent(int)");
  const marked = async (use) => (await textsOf(page, `.source [data-use="${use}"]`)).join();
  await page.getByRole("button", { name: ":10" }).click();
  assert.match(await marked("needed"), /char reply/);
  assert.match(await marked("held"), /char line/);
  assert.doesNotMatch(await marked("held"), /char reply/);
  const parts = (await textOf(page, ".frame .status")).match(/\d+(?= B)/g).map(Number);
  assert.equal(
    parts.reduce((a, b) => a + b),
    sizes["parent(int)"].size,
  );
  assert.ok(parts[0] <= sizes["parent(int)"].needed);
  await page.getByRole("button", { name: "Suspension on line 12" }).click();
  assert.match(await marked("held"), /char line.*char reply/);
  await page.focus(".frame select");
  await page.keyboard.press("ArrowUp");
  assert.match(await textOf(page, ".source .suspended"), /co_await pass/);
});

test("the keyboard alone searches, sorts, opens a coroutine and finds an object's line", async (t) => {
  const page = await open(t, [...project, ...flags]);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("/");
  await page.keyboard.type("server");
  assert.deepEqual(await names(page), ["parent(int)", "child()"]);
  await press("ArrowDown", "ArrowDown");
  assert.equal(await textOf(page, "h2"), "child()");
  await press("ArrowUp", "Enter", "Tab", "Tab");
  assert.match(await textOf(page, ".source .lit"), /char line/);
  await press("ArrowDown");
  assert.match(await textOf(page, ".source .lit"), /char reply/);
  await press("/", "Tab", "Tab", "Enter");
  assert.deepEqual(await names(page), ["child()", "parent(int)"]);
});

test("a laptop's window has frame and source side by side, with every column, under headings that stay", async (t) => {
  const step = (n) =>
    `char part${n}[${400 - n}]; std::fgets(part${n}, 99, stdin);\nco_await Tick{};\nstd::puts(part${n});`;
  write(
    "long.cpp",
    `${PRELUDE}Task steps() {\n${repeat(30, step)}\n}\n${repeat(40, (n) => `Task small${n}() { co_return; }`)}`,
  );
  for (const [width, height, colorScheme] of [
    [1280, 720, "light"],
    [1280, 720, "dark"],
    [1366, 768, "light"],
  ]) {
    const page = await open(t, ["long.cpp", ...flags], { width, height, colorScheme });
    await page.screenshot({ path: `overview-${width}-${colorScheme}.png` });
    await choose(page, "steps()");
    await page.screenshot({ path: `coroutine-${width}-${colorScheme}.png` });
    const [frame, source] = [await page.locator(".frame").boundingBox(), await page.locator(".source").boundingBox()];
    assert.ok(frame.y === source.y && frame.x + frame.width <= source.x && source.x + source.width <= width);
    assert.equal(await page.locator(".grid th[data-state]").count(), 32);
    await page.locator(".grid tbody tr", { hasText: "part29" }).locator("code").click();
    await page.locator("#rows tr").last().scrollIntoViewIfNeeded();
    for (const selector of [
      ".source .lit",
      ".grid th:last-child",
      ".source h3",
      "h2",
      "#headings th:last-child",
      ".chain h3",
      ".remedies h3",
    ]) {
      assert.ok(await isInSight(page.locator(selector)), selector);
    }
    await page.setViewportSize({ width: 420, height: 900 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
});

test("the overview has totals, savings, types, a filter, and a map in which area is bytes", async (t) => {
  const page = await open(t, ["--fixes", ...project, ...flags]);
  const parent = sizes["parent(int)"];
  const total = Object.values(sizes).reduce((bytes, c) => bytes + c.size, 0);
  const safe = parent.size - parent.fixes[0].size_after;
  assert.match(await textOf(page, ".totals"), new RegExp(`^${total} Bin 3 frames.*${safe} Bsafe fixes save`));
  assert.match(await textOf(page, ".first tbody tr"), /parent\(int\)/);
  assert.match(await textOf(page, ".types tbody tr"), /char\[2000\]/);
  const areaOf = async (selector) => {
    const { width, height } = await page.locator(selector).boundingBox();
    return width * height;
  };
  for (const { name, size } of Object.values(sizes)) {
    assert.ok(
      Math.abs((await areaOf(`.tile[title^="${name}"]`)) / (await areaOf(".map")) - size / total) < 0.005,
      name,
    );
  }
  await page.locator(".group a", { hasText: "net/" }).click();
  assert.equal(await page.locator(".tile").count(), 2);
  await page.click('.tile[title^="parent"]');
  await page.locator(".fix .added").first().waitFor({ state: "attached" });

  write("tidy.cpp", `${PRELUDE}Task tidy() { co_await Tick{}; }`);
  const filtered = await open(t, ["--fixes", "tidy.cpp", "net/server.cpp", ...flags]);
  await filtered.check("#fixable");
  assert.deepEqual(await names(filtered), ["parent(int)", "child()"]);
  assert.match(await textOf(await open(t, [...project, ...flags]), ".first"), /not tried/);
});

test("a chain names its coroutines, has a key, explains 0 B, and lists all that it leaves out", async (t) => {
  write(
    "open.cpp",
    `${PRELUDE}${repeat(12, (n) => `Task absent${n}();`)}
Task gaps() { ${repeat(12, (n) => `co_await absent${n}();`)} }
struct Eager { struct promise_type {
  Eager get_return_object() { return {}; } void return_void() {} void unhandled_exception() {}
  std::suspend_never initial_suspend() { return {}; } std::suspend_never final_suspend() noexcept { return {}; }
}; };
Eager eager() { co_return; }`,
  );
  const page = await open(t, ["open.cpp", "net/server.cpp", ...flags]);
  await choose(page, "parent(int)");
  assert.deepEqual(await textsOf(page, ".worst .name"), ["parent(int)", "child()"]);
  assert.match(await textOf(page, ".worst li:last-child"), /via pass :10/);
  assert.deepEqual(await textsOf(page, ".chain .key span"), ["this frame", "allocated"]);
  const [own, callee] = await page
    .locator(".track i")
    .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
  assert.ok(Math.abs(callee / own - sizes["child()"].size / sizes["parent(int)"].size) < 0.01);
  await choose(page, "gaps()");
  assert.equal(await page.locator(".unknown li").count(), 12);
  await choose(page, "eager()");
  assert.match(await textOf(page, "#view"), /0 Bchain.*never suspends/s);
});

test("failed units, approximate sizes and an empty report are each said to be so", async (t) => {
  write("broken.cpp", "#error unfinished");
  const failed = await open(t, ["broken.cpp", "disk/store.cpp", ...flags], { status: 2 });
  assert.ok(await isInSight(failed.locator("#failed summary")));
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

test("what inspect found ranks the list, and has a view of its own", async (t) => {
  const frameOf = (name, count, line) => ({
    symbol: sizes[name].symbol,
    size: sizes[name].size,
    count,
    states: [{ index: 1, file: "net/server.cpp", line, count }],
  });
  const frames = [frameOf("child()", 500, 3), frameOf("parent(int)", 2, 10)];
  const stacks = [{ symbols: [frames[1].symbol, frames[0].symbol], count: 2, bytes: 7000 }];
  write(
    "live.json",
    JSON.stringify({ schema_version: 1, bytes: 0, frames, stacks, notes: ["counts are an upper bound"] }),
  );
  const page = await open(t, ["--measured", "live.json", ...project, ...flags]);
  assert.deepEqual(await names(page), ["child()", "parent(int)", "store()"]);
  assert.equal(await page.locator("#rows td").nth(1).textContent(), `${Math.round(sizes["child()"].size / 2)} kB`);
  await page.getByRole("link", { name: "Live" }).click();
  assert.match(await textOf(page, "#view"), /upper bound.*500 on net\/server.cpp:3.*parent\(int\) › child\(\)/s);
  await page.locator("#view a", { hasText: "parent" }).first().click();
  assert.equal(await textOf(page, "h2"), "parent(int)");
});

test("a fix to a frame that lives inside others counts for those", async (t) => {
  const { symbol, size, fixes } = sizes["parent(int)"];
  const frames = [
    { symbol: sizes["store()"].symbol, size: sizes["store()"].size, count: 1 },
    { symbol, size, count: 0, elided: 4 },
  ];
  write("live.json", JSON.stringify({ schema_version: 1, bytes: 0, frames, stacks: [] }));
  const page = await open(t, ["--fixes", "--measured", "live.json", ...project, ...flags]);
  assert.equal(await textOf(page, ".first td"), `~${4 * (size - fixes[0].size_after)} B`);
  await page.getByRole("link", { name: "Live" }).click();
  assert.match(await textOf(page, "#view"), /and 4 inside others/);
});

test("a link to an instantiation for one lambda never opens that for another", async (t) => {
  const version = (...bytes) =>
    write(
      "wrap.cpp",
      `${PRELUDE}template <class F> Task wrap(F f) { co_await Tick{}; f(); }
struct Blob { char c[100]; };
int main() { ${bytes.map((n) => `{ Blob b[${n}]{}; run(wrap([b] { std::puts(b[0].c); })); }`).join("\n")} }`,
    );
  version(9, 5);
  const page = await open(t, ["wrap.cpp", ...flags]);
  await page.locator("#rows tr").first().click();
  const size = await textOf(page, ".heading b");
  version(2, 9, 5);
  makePage(["wrap.cpp", ...flags]);
  await page.reload();
  assert.equal(await textOf(page, ".heading b"), size);
});

test("what tune found has a view of its own", async (t) => {
  write("knob.cpp", `${PRELUDE}#ifndef ROOM\n#define ROOM 4096\n#endif\nTask tuned() ${holding("ROOM")}`);
  const tuning = corosize(0, "tune", "--format", "json", "knob.cpp", ...flags);
  write("tuning.json", tuning);
  const page = await open(t, ["--tuning", "tuning.json", "knob.cpp", ...flags]);
  await page.getByRole("link", { name: "Tuning" }).click();
  const [best] = JSON.parse(tuning).experiments;
  assert.match(await textOf(page, "#view tbody tr"), new RegExp(`^${best.bytes_before - best.bytes_after} B0-DROOM=`));
  await page.locator("#view summary").first().click();
  await page.locator("#view a", { hasText: "tuned()" }).first().click();
  assert.equal(await textOf(page, "h2"), "tuned()");
  write("tuning.json", "{}");
  makePage(["--tuning", "tuning.json", "knob.cpp", ...flags], 2);
});
