// The overview, and the views of what other commands found.
import assert from "node:assert/strict";
import test from "node:test";
import { assertInSight, atEachWidth, names, open, textOf, textsOf } from "./browser.js";
import { corosize, flags, write } from "./project.js";
import { PRELUDE, holding, makePage, project, sizes } from "./samples.js";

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

function types() {
  write(
    "types.cpp",
    `${PRELUDE}struct Buf { char c[500]; }; struct Buffer { char c[400]; }; void use(const void*);
Task plain() { Buf b; use(&b); co_await Tick{}; use(&b); }
Task constant() { const Buf b{}; use(&b); const Buf c{{char(std::getchar())}}; co_await Tick{}; use(&c); }
Task longer() { Buffer b; use(&b); co_await Tick{}; use(&b); }
Task pointer(Buf* b) { co_await Tick{}; use(b); }
Task closures() { Buf b; use(&b); auto f = [b] { use(&b); }; co_await Tick{}; f(); }
Task closure() { auto f = [b = Buffer{}] { use(&b); }; use(&f); co_await Tick{}; f(); }`,
  );
  return ["types.cpp", ...flags];
}

atEachWidth("each count in Cost by type leads to that many rows, whatever was searched for", types, async (page) => {
  const printed = corosize(0, "report", "--by", "type", "types.cpp", ...flags);
  const counts = page.locator(".types td:nth-child(2) a");
  assert.deepEqual(await counts.allTextContents(), printed.match(/(?<=^ *[\d,]+(?: B)? +)\d+/gm));
  await page.fill("#search", "longer");
  for (const count of await counts.all()) {
    await count.click();
    assert.equal(`${(await names(page)).length}`, await count.textContent());
  }
  await page.locator(".types").getByRole("link", { name: "Buf", exact: true }).click();
  assert.deepEqual((await names(page)).sort(), ["closures()", "constant()", "plain()"]);
  await assertInSight(page.locator("#type"));
  await page.click("#type");
  assert.equal((await names(page)).length, 6);
});

function measured() {
  const counts = { "store()": 9000, "child()": 100, "parent(int)": 1 };
  const frames = Object.values(sizes).map(({ name, symbol, size }) => ({ symbol, size, count: counts[name] }));
  write("live.json", JSON.stringify({ schema_version: 1, bytes: 0, frames, stacks: [] }));
  return ["--fixes", "--measured", "live.json", ...project, ...flags];
}

atEachWidth("Fix first goes by live bytes, also for fixes that need a flag", measured, async (page) => {
  assert.deepEqual(await textsOf(page, ".first a"), ["store()", "child()", "parent(int)"]);
  assert.equal(await textOf(page, ".first td"), await textOf(page, "#rows td:nth-child(2)"));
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
  assert.equal(await textOf(page, ".first td:nth-child(2)"), `~${4 * (size - fixes[0].size_after)} B`);
  await page.getByRole("link", { name: "Live" }).click();
  assert.match(await textOf(page, "#view"), /and 4 inside others/);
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
