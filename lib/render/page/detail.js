// One coroutine: its figures above its frame, source, chain and remedies.
import { linkTo, mentionOf } from "./address.js";
import { chainPane } from "./chain.js";
import { breakable, faint, figure, make } from "./dom.js";
import { framePane } from "./frame.js";
import { remediesPane } from "./remedies.js";
import { coroutines, savingOf } from "./report.js";
import { sourcePane } from "./source.js";
import { amount, bytesText, grouped } from "./words.js";

/**
 * `update` shows the suspension and the object that the address has.
 * @param {Coroutine} c
 */
export function detailView(c) {
  const [frame, source] = [framePane(c), sourcePane(c)];
  const element = make(
    "div",
    { class: "detail" },
    make(
      "div",
      { class: "heading" },
      make(
        "div",
        {},
        make("h2", { title: c.name }, breakable(c.name.length > 110 ? c.label : c.name)),
        faint(`${c.file}:${c.line} \u00b7 ${c.toolchain}`),
      ),
      make(
        "div",
        { class: "figures" },
        figure(bytesText(c.size, c), c.approximate ? "frame, approximate" : "frame"),
        figure(c.explained ? bytesText(c.needed, c) : "?", "needed"),
        figure(`${c.peakText} B`, "chain"),
        figure(grouped(c.allocations), c.allocations === 1 ? "allocation" : "allocations"),
        savingOf(c) > 0 && figure(bytesText(savingOf(c)), "a fix saves"),
        c.liveBytes !== undefined && figure(amount(c.liveBytes), "live"),
      ),
    ),
    make(
      "div",
      { class: "notes" },
      [c.sizeClass, ...c.notes].map((note) => note && make("p", {}, note)),
    ),
    make("div", { class: "beside" }, frame.element, source.element),
    make("div", { class: "beside below" }, remediesPane(c), chainPane(c)),
  );
  const update = () => {
    frame.update();
    source.update();
  };
  return { element, update };
}

/**
 * For a link from another report.
 * @param {string} id
 */
export function missingView(id) {
  const name = id.split("~")[0];
  const namesakes = coroutines.flatMap((c, listed) => (c.id.split("~")[0] === name ? [{ c, listed }] : []));
  return make(
    "div",
    { class: "sheet missing" },
    make("h2", {}, `${id.includes("~") ? name : "The coroutine of this link"} is not in this report`),
    make(
      "p",
      {},
      "It may have been renamed, moved or removed since the link was made. ",
      linkTo({}, {}, "Go to the overview."),
    ),
    namesakes.length > 0 && [
      make("h3", {}, "Others of that name"),
      make(
        "ul",
        {},
        namesakes.map(({ c, listed }) =>
          make("li", {}, mentionOf({ label: c.label, listed }), ` ${c.file}:${c.line}, ${bytesText(c.size, c)}`),
        ),
      ),
    ],
  );
}
