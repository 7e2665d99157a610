// Where are the bytes, and what should be fixed first?
import { address, adjust, mentionOf } from "./address.js";
import { faint, figure, make, pane, table } from "./dom.js";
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
    figure(mark + amount(sum(coroutines, (c) => c.size)), `in ${counted(coroutines.length, "frame")}`),
    figure(mark + amount(sum(coroutines, (c) => c.needed)), "needed"),
    (fixable > 0 || !report.untried) && figure(amount(safe), "safe fixes save"),
    any > safe && figure(amount(any), "with those that need a flag"),
    fixable > 0 && figure(grouped(fixable), fixable === 1 ? "frame has a fix" : "frames have a fix"),
    report.tuning && figure(amount(report.tuning.together), "tuning saves"),
    report.live && figure(mark + amount(sum(coroutines, (c) => c.liveBytes || 0)), "live"),
  );
}

/** By what the fix frees in the running program, if that was measured. */
function fixesPane() {
  const freed = (/** @type {Coroutine} */ c) => (savingOf(c) * (c.liveBytes || 0)) / c.size;
  const ranked = coroutines
    .map((c, listed) => ({ c, listed }))
    .filter(({ c }) => c.fixes.length > 0)
    .sort((a, b) => freed(b.c) - freed(a.c) || savingOf(b.c) - savingOf(a.c));
  const rows = ranked
    .slice(0, MAX_RANKED)
    .map(({ c, listed }) => [
      ...(report.live ? [amount(freed(c))] : []),
      grouped(savingOf(c)),
      grouped(savingOf(c, true)),
      grouped(c.size),
      mentionOf({ label: c.label, listed }),
    ]);
  const titles = [...(report.live ? ["frees"] : []), "saves", "safely", "of", "coroutine"];
  return pane(
    "first",
    [make("h3", {}, "Fix first")],
    rows.length > 0 ? table(titles, titles.length - 1, rows) : faint(noFixes),
    ranked.length > rows.length && faint(`And ${ranked.length - rows.length} more, which "With a fix" lists.`),
  );
}

function typesPane() {
  const rows = report.types.map((cost) => [
    bytesText(cost.bytes, cost),
    grouped(cost.frames),
    grouped(cost.size),
    [
      make(
        "button",
        {
          type: "button",
          class: "name search",
          title: "Search for it",
          click: () => adjust({ search: cost.type.replace(/^frame of /, "") }),
        },
        cost.type,
      ),
      cost.member && make("small", {}, cost.member),
    ],
  ]);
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
