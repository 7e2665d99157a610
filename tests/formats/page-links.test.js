// Moving about the page: links, keys, Back and reloads.
import assert from "node:assert/strict";
import test from "node:test";
import { assertInSight, atEachWidth, choose, names, open, scrollOf, textOf } from "./browser.js";
import { flags, write } from "./project.js";
import { PRELUDE, holding, makePage, manyCoroutines, project, repeat } from "./samples.js";

const backgroundOf = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const chosenRow = (page) => page.locator("#rows [aria-current]");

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
  await press("Tab", "ArrowDown");
  assert.match(await textOf(page, ".source .status"), /^pass\(\) on :10/);
  await press("/", "Tab", "Tab", "Enter");
  assert.deepEqual(await names(page), ["child()", "parent(int)"]);
});

atEachWidth(
  "a link, a key and Back each bring the row into sight, however far down",
  () => manyCoroutines(450),
  async (page) => {
    const expectRow = async (name) => {
      await page.locator("h2", { hasText: name }).waitFor();
      assert.equal(await textOf(page, "#rows [aria-current] .name"), name);
      await assertInSight(chosenRow(page));
    };
    await choose(page, "handler_0()");
    await page.keyboard.press("End");
    await expectRow("handler_449()");
    const link = page.url();
    await page.goto("about:blank");
    await page.goto(link);
    await expectRow("handler_449()");
    await choose(page, "handler_400()");
    await page.keyboard.press("ArrowUp");
    await expectRow("handler_399()");
    await page.goBack();
    await expectRow("handler_449()");
    await page.keyboard.press("ArrowUp");
    await expectRow("handler_448()");
    await page.click("#earlier");
    assert.deepEqual(await names(page), repeat(450, (n) => `handler_${n}()`).split("\n"));
  },
);

atEachWidth(
  "a link to a coroutine that the search hides clears the search, and Back restores it",
  () => [...project, ...flags],
  async (page) => {
    await page.fill("#search", "reply");
    await choose(page, "parent(int)");
    await page.locator(".chain a", { hasText: "child()" }).click();
    assert.match(await chosenRow(page).textContent(), /^child/);
    await assertInSight(chosenRow(page));
    await assertInSight(page.locator("h2"));
    await page.goBack();
    await page.locator("h2", { hasText: "parent(int)" }).waitFor();
    assert.deepEqual(await names(page), ["parent(int)"]);
  },
);

function longCaller() {
  write(
    "caller.cpp",
    `${PRELUDE}Task absent();\n${repeat(40, (n) => `Task callee${n}() ${holding(100 + n)}`)}
Task caller() {\n${repeat(40, (n) => `co_await callee${n}();\n`)}\nco_await absent(); }`,
  );
  return ["caller.cpp", ...flags];
}

atEachWidth("Back finds the scroll, the open parts and the focus as they were", longCaller, async (page) => {
  await choose(page, "caller()");
  await page.locator(".source [data-line]").last().scrollIntoViewIfNeeded();
  await page.click(".unknown summary");
  const link = page.locator(".others a").last();
  await link.scrollIntoViewIfNeeded();
  const before = await scrollOf(page);
  assert.ok(before.source > 0 && before.view + before.window > 0);
  await link.click();
  assert.equal((await scrollOf(page)).view, 0);
  await page.keyboard.press("Tab");
  await page.goBack();
  await page.locator("h2", { hasText: "caller()" }).waitFor();
  assert.deepEqual(await scrollOf(page), before);
  assert.ok(await page.locator(".unknown li").isVisible());
  assert.ok(await link.evaluate((a) => a === document.activeElement));
});

atEachWidth(
  "the middle button opens a row in a new tab, from any part of it",
  () => [...project, ...flags],
  async (page) => {
    await page.fill("#search", "server.cpp");
    const { x, y, width, height } = await page.locator("#rows tr").last().boundingBox();
    const [tab] = await Promise.all([
      page.context().waitForEvent("page"),
      page.mouse.click(x + width - 12, y + height / 2, { button: "middle" }),
    ]);
    assert.equal(await textOf(tab, "h2"), "child()");
    assert.deepEqual(await names(tab), ["parent(int)", "child()"]);
    assert.equal(await page.locator(".map").count(), 1);
    await tab.close();
  },
);
