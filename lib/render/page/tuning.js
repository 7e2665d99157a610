// The results of `corosize tune`.
import { mentionOf } from "./address.js";
import { faint, figure, howToGet, make, prose, table } from "./dom.js";
import { report } from "./report.js";
import { bytesText, grouped } from "./words.js";

/** @param {Tuning["experiments"][0]} experiment */
function experimentCells({ change, place, caveat, saves, allocations, frames }) {
  const smaller = frames.filter((frame) => frame.after < frame.before).length;
  return [
    bytesText(saves),
    `${allocations > 0 ? "+" : ""}${grouped(allocations)}`,
    [
      make("code", {}, change),
      " ",
      make("span", { class: "faint" }, place),
      make("small", {}, prose(caveat)),
      frames.length > 0 &&
        make(
          "details",
          {},
          make("summary", {}, `Frames: ${smaller} smaller, ${frames.length - smaller} larger`),
          table(
            ["before", "after", "coroutine"],
            2,
            frames.map((frame) => [grouped(frame.before), grouped(frame.after), mentionOf(frame)]),
          ),
        ),
    ],
  ];
}

export function tuningView() {
  const { tuning } = report;
  const title = make("h2", {}, "One change for many frames");
  if (!tuning) {
    return howToGet(title, "To see here which flags, macros and types would shrink this project:", [
      "corosize tune -p build --format json -o tuning.json",
      "corosize report -p build --format html --tuning tuning.json -o frames.html",
    ]);
  }
  if (tuning.experiments.length === 0) {
    return make(
      "div",
      { class: "sheet" },
      title,
      make("p", {}, "No experiment makes a frame smaller or saves an allocation."),
    );
  }
  return make(
    "div",
    { class: "sheet" },
    title,
    make("div", { class: "figures" }, figure(bytesText(tuning.together), `saved of ${bytesText(tuning.before)}`)),
    tuning.chosen.length > 0 && make("p", {}, "By these together: ", make("code", {}, tuning.chosen.join("  "))),
    faint(
      prose(
        "`saves` is the fall in bytes over all frames, so a minus means that they grow. " +
          "`allocating calls` is the change in the calls that allocate a frame: a plus means more, and a minus fewer.",
      ),
    ),
    table(["saves", "allocating calls", "change"], 2, tuning.experiments.map(experimentCells)),
  );
}
