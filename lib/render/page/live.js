// The results of `corosize inspect`, or of the frame meter.
import { mentionOf } from "./address.js";
import { figure, howToGet, make, table } from "./dom.js";
import { report } from "./report.js";
import { amount, counted, grouped, sum } from "./words.js";

export function liveView() {
  const { live } = report;
  const title = make("h2", {}, "Frames in a running program");
  if (!live) {
    return howToGet(title, "To see here which frames fill a process, and where they wait:", [
      "corosize inspect --pid 4312 --format json -o live.json",
      "corosize report -p build --format html --measured live.json -o frames.html",
    ]);
  }
  const frames = [...live.frames]
    .sort((a, b) => b.count * b.size - a.count * a.size)
    .map((frame) => [
      frame.size ? amount(frame.count * frame.size) : "?",
      [grouped(frame.count), frame.elided > 0 && make("small", {}, `and ${grouped(frame.elided)} inside others`)],
      frame.size ? grouped(frame.size) : "?",
      frame.heap > 0 && amount(frame.heap),
      mentionOf(frame),
      frame.parked.map(({ place, count }) => make("div", {}, `${grouped(count)} on ${place}`)),
    ]);
  const stacks = live.stacks.map((stack) => [
    amount(stack.bytes),
    grouped(stack.count),
    stack.heap.length > 0 && amount(sum(stack.heap, (held) => held.bytes)),
    [
      ...stack.frames.flatMap((frame, at) => [
        at > 0 && " \u203a ",
        mentionOf(frame),
        stack.lines[at] ? ` :${stack.lines[at]}` : "",
      ]),
      ...stack.heap
        .slice(0, 4)
        .map((held) => make("div", {}, make("small", {}, `${amount(held.bytes)} ${held.words}`))),
    ],
  ]);
  const held = sum(live.frames, (frame) => frame.heap);
  return make(
    "div",
    { class: "sheet" },
    title,
    make(
      "div",
      { class: "figures" },
      figure(
        amount(sum(live.frames, (frame) => frame.count * frame.size)),
        `in ${counted(
          sum(live.frames, (frame) => frame.count),
          "frame",
        )}`,
      ),
      held > 0 && figure(amount(held), "of heap that they hold"),
      live.resident > 0 && figure(amount(live.resident), "resident"),
    ),
    make(
      "div",
      { class: "notes" },
      live.notes.map((note) => make("p", {}, note)),
    ),
    table(["live bytes", "count", "size", "heap", "coroutine", "parked at"], 4, frames),
    stacks.length > 0 && [
      make("h3", {}, "Largest async stacks"),
      table(["live bytes", "count", "heap", "from its root"], 3, stacks),
    ],
  );
}
