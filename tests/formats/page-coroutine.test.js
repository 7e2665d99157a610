// One coroutine's view: its frame, its source and its chain.
import assert from "node:assert/strict";
import test from "node:test";
import { assertInSight, atEachWidth, choose, open, textOf, textsOf } from "./browser.js";
import { flags, write } from "./project.js";
import { PRELUDE, holding, project, repeat, saved, sizes } from "./samples.js";

test("a suspension shows in the source what it needs and what it only holds", async (t) => {
  const page = await open(t, [...project, ...flags]);
  await choose(page, "parent(int)");
  const marked = async (use) => (await textsOf(page, `.source [data-uses~="${use}"]`)).join();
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

function objects() {
  write(
    "objects.hpp",
    `${PRELUDE}struct Big { char c[300]; };
int eat(const Big&); Big load(); void use(char*);
Task ask(const Big& fallback = Big{});`,
  );
  write(
    "objects.cpp",
    `#include "objects.hpp"
Task sharing() {
  char a[90], b[80], c[70], d[60], wanted[50]; use(a); use(b); use(c); use(d); use(wanted);
  co_await Tick{};
  use(wanted);
}
Task looping() { for (;;) {
  eat(load());
  { char b[100]; use(b); co_await Tick{}; use(b); }
} }
Task lengthy(Big given) {
  eat(given);
${repeat(90, (n) => `  char part${n}[${200 - n}]; use(part${n});`)}
  co_await ask();
}`,
  );
  const report = saved("objects.cpp");
  const slots = report.coroutines.flatMap((c) => c.slots);
  Object.assign(
    slots.flatMap((slot) => slot.occupants).find((o) => o.name === "given"),
    { file: "objects.hpp", line: 5 },
  );
  write("objects.json", JSON.stringify(report));
  return ["--from", "objects.json"];
}

async function suspend(page, name) {
  await choose(page, name);
  await page.selectOption(".frame select", { index: 2 });
}

atEachWidth("a line that has a needed and an only-held object marks both", objects, async (page) => {
  await suspend(page, "sharing()");
  const notes = page.locator('[data-line="3"] .note');
  const [held, needed] = await notes.allTextContents();
  assert.match(held, /^only held: a 90 B.*b 80 B.*c 70 B.*d 60 B/);
  assert.equal(needed, "needed: wanted 50 B");
  const colours = await notes.evaluateAll((all) => all.map((note) => getComputedStyle(note).color));
  assert.equal(new Set(colours).size, 2);
});

atEachWidth("every object of a suspension can be reached, wherever it is declared", objects, async (page) => {
  await suspend(page, "lengthy(Big)");
  assert.equal(await page.locator('.source optgroup[label="only held"] option').count(), 91);
  const reach = async (name) => {
    const option = page.locator(".source option", { hasText: ` ${name} ` });
    await page.selectOption(".source select", await option.getAttribute("value"));
    const row = page.locator('.grid [aria-current="true"] code').first();
    assert.equal(await row.textContent(), name);
    await page.locator(".frame").evaluate((pane) => pane.scrollIntoView());
    await assertInSight(row);
    await page.locator(".source").evaluate((pane) => pane.scrollIntoView());
  };
  for (const name of ["part0", "part89", "given"]) {
    await reach(name);
    assert.match(await textOf(page, ".source .lit .note"), new RegExp(`^only held: ${name} `));
    await assertInSight(page.locator(".source .lit"));
  }
  await reach("Big{}");
  assert.match(await textOf(page, ".source .status"), /declared at objects.hpp:5/);
});

atEachWidth("a temporary that spans no suspension shows its cause", objects, async (page) => {
  await suspend(page, "looping()");
  assert.match(await textOf(page, '[data-line="8"] .note'), /load\(\) 300 B \(its address escapes in a loop/);
  assert.match(await textOf(page, ".frame .status"), /\d{3} B kept: loop/);
  assert.doesNotMatch(await page.locator("#view").innerHTML(), /compiler's/);
});

atEachWidth("a click on a row is not lost when it closes the row above", objects, async (page) => {
  await choose(page, "lengthy(Big)");
  const row = (name) => page.locator(".grid tbody tr", { has: page.getByText(name, { exact: true }) }).first();
  await row("given").locator("code").first().click();
  await row("part2").locator('[data-state="1"]').click({ delay: 30 });
  assert.equal(await row("part2").getAttribute("aria-current"), "true");
  assert.match(await textOf(page, ".source .suspended"), /co_await ask/);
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

function gaps() {
  write(
    "gaps.cpp",
    `${PRELUDE}${repeat(100, (n) => `Task absent${n}();`)}
Task large() ${holding(900)}
Task small() ${holding(90)}
Task gaps() { co_await large(); co_await small(); ${repeat(100, (n) => `co_await absent${n}();`)} }`,
  );
  return ["gaps.cpp", ...flags];
}

atEachWidth("a hundred calls that are not counted leave the callees in sight", gaps, async (page) => {
  await choose(page, "gaps()");
  await page.locator(".chain").evaluate((pane) => pane.scrollIntoView());
  assert.deepEqual(await textsOf(page, ".chain a"), ["large()", "small()"]);
  for (const link of await page.locator(".chain a").all()) await assertInSight(link);
  await page.getByText("Not counted: 100 calls").click();
  assert.equal(await page.locator(".unknown li:visible").count(), 100);
});
