// Is everything in sight, and can it be read? These tests leave screenshots in the current directory.
import assert from "node:assert/strict";
import { assertInSight, atEachWidth, choose, textOf } from "./browser.js";
import { lowContrasts } from "./contrast.js";
import { corosize, flags, write } from "./project.js";
import { PRELUDE, project, repeat, sizes } from "./samples.js";

function steps() {
  const step = (n) =>
    `char part${n}[${400 - n}]; std::fgets(part${n}, 99, stdin);\nco_await Tick{};\nstd::puts(part${n});`;
  write(
    "long.cpp",
    `${PRELUDE}Task steps() {\n${repeat(30, step)}\n}\n${repeat(40, (n) => `Task small${n}() { co_return; }`)}`,
  );
  return ["long.cpp", ...flags];
}

atEachWidth(
  "frame and source are side by side, or one above the other, under headings that stay",
  steps,
  async (page, width) => {
    await page.screenshot({ path: `overview-${width}.png` });
    await choose(page, "steps()");
    await page.screenshot({ path: `coroutine-${width}.png` });
    const [frame, source] = [await page.locator(".frame").boundingBox(), await page.locator(".source").boundingBox()];
    assert.ok(frame.height > 300 && source.height > 300 && source.x + source.width <= width);
    if (width > 1080) assert.ok(frame.y === source.y && frame.x + frame.width <= source.x);
    else assert.ok(frame.x === source.x && Math.abs(frame.y + frame.height - source.y) < 20);
    assert.equal(await page.locator(".grid th[data-state]").count(), 32);
    await page.locator("#rows tr").last().scrollIntoViewIfNeeded();
    await assertInSight(page.locator("#headings th:last-child"));
    await page.locator(".grid tbody tr", { hasText: "part29" }).locator("code").click();
    if (width <= 1080) await page.locator(".frame").evaluate((pane) => pane.scrollIntoView());
    const others = width > 1080 ? ["h2", ".chain h3", ".remedies h3"] : [];
    for (const selector of [".source .lit", ".grid th:last-child", ".source h3", ...others])
      await assertInSight(page.locator(selector));
  },
);

function everyView() {
  write(
    "knob.cpp",
    `${PRELUDE}#ifndef ROOM\n#define ROOM 4096\n#endif
Task tuned() {
  char b[ROOM];
  std::snprintf(b, sizeof b, "%s", "a line of some length, as real code has them, which a diff must show whole"); std::puts(b);
  co_await Tick{};
}`,
  );
  write("tuning.json", corosize(0, "tune", "--format", "json", "knob.cpp", ...flags));
  const frames = Object.values(sizes).map(({ symbol, size }) => ({ symbol, size, count: 5000 }));
  write("live.json", JSON.stringify({ schema_version: 1, bytes: 0, frames, stacks: [], notes: ["a note"] }));
  return ["--fixes", "--tuning", "tuning.json", "--measured", "live.json", "knob.cpp", ...project, ...flags];
}

const overflowing = (page) =>
  page
    .locator("html, #view, .body, .fix pre")
    .evaluateAll((all) =>
      all.filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.id || e.className || e.tagName),
    );

atEachWidth("an open diff has the whole width, and needs no scrolling of its own", everyView, async (page) => {
  await choose(page, "tuned()");
  await page
    .locator(".fix")
    .first()
    .evaluate((fix) => fix.setAttribute("open", ""));
  const [diff, view] = [
    await page.locator(".fix pre").first().boundingBox(),
    await page.locator("#view").boundingBox(),
  ];
  assert.ok(diff.width > view.width - 50);
  assert.ok(await page.locator(".remedies .body").evaluate((body) => body.scrollHeight <= body.clientHeight));
  assert.deepEqual(await overflowing(page), []);
});

atEachWidth("Tuning says what its signs mean", everyView, async (page) => {
  await page.getByRole("link", { name: "Tuning" }).click();
  assert.match(await textOf(page, "#view"), /saves.*a minus means that they grow.*a plus means more/);
});

atEachWidth(
  "every view fits the window, and its text has a contrast of 4.5 to 1 in both themes",
  everyView,
  async (page) => {
    const check = async () => {
      assert.deepEqual(await overflowing(page), []);
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        assert.deepEqual(await page.evaluate(lowContrasts), []);
      }
    };
    for (const name of ["Overview", "Tuning", "Live"]) {
      await page.getByRole("link", { name }).click();
      await check();
    }
    await choose(page, "parent(int)");
    await page.selectOption(".frame select", { index: 2 });
    await page.selectOption(".source select", { index: 1 });
    await page
      .locator(".fix")
      .first()
      .evaluate((fix) => fix.setAttribute("open", ""));
    await check();
  },
);
