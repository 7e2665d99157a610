// What to do about one frame: its fixes as patches, advice, and why the rest stays.
import { faint, make, pane, prose } from "./dom.js";
import { noFixes, report } from "./report.js";

/** @type {(fix: Fix, isOnly: boolean) => HTMLElement} */
function fixOf(fix, isOnly) {
  const lines = fix.hunks.flatMap((hunk) => [
    make("div", { class: "faint" }, hunk.place),
    ...hunk.removed.map((line) => make("div", { class: "removed" }, `- ${line}`)),
    ...hunk.added.map((line) => make("div", { class: "added" }, `+ ${line}`)),
  ]);
  return make(
    "details",
    { class: "fix", open: isOnly && lines.length <= 12 },
    make("summary", {}, make("b", {}, fix.result), make("span", {}, prose(fix.title))),
    fix.doubts.map((doubt) => make("p", { class: "doubt" }, prose(`Doubt: ${doubt}`))),
    make("p", {}, make("code", {}, fix.command)),
    make("pre", {}, lines),
  );
}

/** @param {Coroutine} c */
export function remediesPane(c) {
  /** @type {(label: string, remarks: string[]) => HTMLElement[]} */
  const labelled = (label, remarks) => remarks.map((remark) => make("p", {}, make("b", {}, label), " ", prose(remark)));
  return pane(
    "remedies",
    [make("h3", {}, "What to do")],
    c.fixes.map((fix) => fixOf(fix, c.fixes.length === 1)),
    labelled("Advice:", c.advice),
    labelled(c.fixes.length > 0 ? "Left:" : report.untried ? "Note:" : "No fix:", c.stays),
    c.fixes.length === 0 && (report.untried || c.advice.length + c.stays.length === 0) && faint(noFixes),
  );
}
