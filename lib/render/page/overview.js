// Where are the bytes, and what should be fixed first?
import { address, linkTo, mentionOf } from "./address.js";
import { faint, figure, make, pane, prose, table } from "./dom.js";
import { UNFILTERED, keyOfType } from "./filter.js";
import { coroutines, noFixes, report, savingOf } from "./report.js";
import { treemapPane } from "./treemap.js";
import { amount, bytesText, counted, grouped, sum } from "./words.js";

const MAX_RANKED = 25;

function totals() {
  const mark = coroutines.some((c) => c.approximate) ? "~" : "";
  const [safe, any] = [true, false].map((onlySafe) => sum(coroutines, (c) => savingOf(c, onlySafe)));
  const fixable = coroutines.filter((c) => c.fixes.length > 0).length;
  return make(
    "div",
    { class: "figures totals" },
    figure(mark + bytesText(sum(coroutines, (c) => c.size)), `in ${counted(coroutines.length, "frame")}`),
    coroutines.every((c) => c.explained) && figure(mark + bytesText(sum(coroutines, (c) => c.needed)), "needed"),
    (fixable > 0 || !report.untried) && figure(bytesText(safe), "safe fixes save"),
    any > safe && figure(bytesText(any), "with those that need a flag"),
    fixable > 0 && figure(grouped(fixable), fixable === 1 ? "frame has a fix" : "frames have a fix"),
    report.tuning && figure(bytesText(report.tuning.together), "tuning saves"),
    report.live && figure(mark + amount(sum(coroutines, (c) => c.liveBytes || 0)), "live"),
  );
}

/**
 * By live bytes, if those were measured. Otherwise safe fixes rank first, since the others may only move bytes to
 * another allocation. What a frame inside another frees was not compiled, so it is marked.
 */
function fixesPane() {
  const inside = new Map();
  for (const { listed, elided } of report.live?.frames ?? []) inside.set(listed, (inside.get(listed) ?? 0) + elided);
  const ranked = coroutines
    .map((c, listed) => {
      const elided = inside.get(listed) ?? 0;
      const live = (c.liveBytes ?? 0) + elided * c.size;
      return { c, listed, live, safe: savingOf(c, true), mark: elided > 0 ? "~" : "" };
    })
    .filter(({ c }) => c.fixes.length > 0)
    .sort((a, b) => b.live - a.live || b.safe - a.safe || savingOf(b.c) - savingOf(a.c));
  const rows = ranked
    .slice(0, MAX_RANKED)
    .map(({ c, listed, live, safe, mark }) => [
      ...(report.live ? [mark + amount(live), mark + amount(Math.round((live * safe) / c.size))] : []),
      grouped(safe),
      savingOf(c) > safe && grouped(savingOf(c)),
      ...(report.live ? [] : [grouped(c.size)]),
      mentionOf({ label: c.label, listed }),
    ]);
  const titles = report.live
    ? ["live", "frees", "saves", "with a flag", "coroutine"]
    : ["saves", "with a flag", "of", "coroutine"];
  const key = report.live
    ? "A safe fix `saves` bytes in each frame, which `frees` part of the `live` bytes. ~ includes frames inside others."
    : "A safe fix `saves` bytes in each frame. Other fixes are applied only `with a flag`.";
  return pane(
    "first",
    [make("h3", {}, "Fix first")],
    rows.length > 0 ? [faint(prose(key)), table(titles, titles.length - 1, rows)] : faint(noFixes),
    ranked.length > rows.length && faint(`And ${ranked.length - rows.length} more, which "With a fix" lists.`),
  );
}

function typesPane() {
  const rows = report.types.map((cost) => {
    const frames = { ...UNFILTERED, type: keyOfType(cost), directory: address.directory };
    const title = "List these frames";
    return [
      bytesText(cost.bytes, cost),
      linkTo(frames, { title, tabindex: -1 }, grouped(cost.frames.length)),
      grouped(cost.size),
      [linkTo(frames, { title, class: "name" }, cost.type), cost.member && make("small", {}, cost.member)],
    ];
  });
  return pane("types", [make("h3", {}, "Cost by type")], table(["total", "frames", "each", "type"], 3, rows));
}

function skippedList() {
  const kinds = [
    ["template", "never instantiated"],
    ["coroutine", "without a frame"],
  ];
  return kinds.map(([kind, why]) => {
    const its = report.skipped.filter((entry) => entry.kind === kind);
    return (
      its.length > 0 &&
      make(
        "details",
        { class: "skipped faint" },
        make("summary", {}, `Skipped: ${counted(its.length, kind)} ${why}`),
        make(
          "ul",
          {},
          its.map((entry) => make("li", {}, make("code", {}, entry.name), kind === "coroutine" && `: ${entry.reason}`)),
        ),
      )
    );
  });
}

export function overview() {
  if (coroutines.length === 0) {
    const failed = report.skipped.some((entry) => entry.kind === "unit");
    return make(
      "div",
      { class: "sheet" },
      make("h2", {}, "No coroutines found"),
      make(
        "p",
        {},
        failed
          ? "Some units could not be analysed, and may have some."
          : "Those in system headers are listed only with --all.",
      ),
      skippedList(),
    );
  }
  return make(
    "div",
    { class: "sheet overview" },
    totals(),
    treemapPane(address.directory),
    make("div", { class: "beside" }, fixesPane(), typesPane()),
    skippedList(),
  );
}
