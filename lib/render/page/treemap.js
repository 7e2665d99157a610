// One directory as a map in which area is bytes: its directories and files, and the coroutines in each.
import { linkTo } from "./address.js";
import { colourKey, make, pane } from "./dom.js";
import { coroutines, report, slotsOf } from "./report.js";
import { squarify } from "./squarify.js";
import { amount, bytesText, counted, sum } from "./words.js";

/** About its size on the screen. The pieces are placed in percent of it. */
const MAP = { x: 0, y: 0, width: 920, height: 270 };
/** Smaller pieces could not be seen, so they become one. */
const LEAST_AREA = 200;

/** @param {Coroutine} c */
const areaOf = (c) => (report.live ? c.liveBytes || 0 : c.size);
const areaText = report.live ? amount : bytesText;

/** @param {import("./squarify.js").Box} box */
const placed = ({ x, y, width, height }) =>
  `left:${(100 * x) / MAP.width}%;top:${(100 * y) / MAP.height}%;width:${(100 * width) / MAP.width}%;height:${(100 * height) / MAP.height}%`;

/**
 * What `directory` holds, by path. A directory that holds only one other stands for that one.
 * @param {string} directory It ends with "/", or is "" or a file.
 * @returns {{path: string, groups: {path: string, its: Coroutine[], bytes: number}[]}}
 */
function groupsIn(directory) {
  /** @type {Map<string, Coroutine[]>} */
  const byPath = new Map();
  for (const c of coroutines.filter((c) => areaOf(c) > 0)) {
    if (c.file !== directory && !(c.file.startsWith(directory) && /(^|\/)$/.test(directory))) continue;
    const path = c.file.slice(0, c.file.indexOf("/", directory.length) + 1 || undefined);
    const its = byPath.get(path) || [];
    its.push(c);
    byPath.set(path, its);
  }
  const groups = [...byPath]
    .map(([path, its]) => ({ path, its, bytes: sum(its, areaOf) }))
    .sort((a, b) => b.bytes - a.bytes);
  return groups.length === 1 && groups[0].path.endsWith("/") ? groupsIn(groups[0].path) : { path: directory, groups };
}

/** @type {(its: Coroutine[], box: import("./squarify.js").Box, path: string) => HTMLElement[]} */
function tilesOf(its, box, path) {
  const least = (LEAST_AREA * sum(its, areaOf)) / (box.width * box.height);
  const large = its.filter((c) => areaOf(c) >= least).sort((a, b) => areaOf(b) - areaOf(a));
  const rest = sum(its, areaOf) - sum(large, areaOf);
  return squarify([...large.map(areaOf), ...(rest > 0 ? [rest] : [])], box).map((piece, at) => {
    const c = large[at];
    const words = c ? c.label : counted(its.length - large.length, "smaller coroutine");
    const bytes = `${c?.approximate ? "~" : ""}${areaText(c ? areaOf(c) : rest)}`;
    const attributes = {
      class: "tile",
      style: placed(piece),
      title: `${words}\n${bytes}`,
      tabindex: -1,
      "data-cause": c && c.occupants.length > 0 ? slotsOf(c)[0][0].cause : "",
    };
    const label =
      piece.width > 44 &&
      piece.height > 34 &&
      make("span", {}, c ? c.id.split("~")[0].replace(/^.*::(?!\()/, "") : words, make("small", {}, bytes));
    return linkTo(c ? { coroutine: c.id } : { directory: path }, attributes, label);
  });
}

/** @param {string} directory */
export function treemapPane(directory) {
  const { path, groups } = groupsIn(directory);
  const boxes = squarify(
    groups.map((group) => group.bytes),
    MAP,
  );
  const map = make(
    "div",
    { class: "map" },
    groups.flatMap((group, at) => {
      const name = `${group.path.slice(path.length) || group.path} ${areaText(group.bytes)}`;
      const frame = make(
        "div",
        { class: "group", style: placed(boxes[at]) },
        boxes[at].width > 30 && boxes[at].height > 18 && linkTo({ directory: group.path }, { title: name }, name),
      );
      return [...tilesOf(group.its, boxes[at], group.path), frame];
    }),
  );
  const parts = path.match(/[^/]*\/|[^/]+/g) || [];
  const trail = parts.map((part, at) => linkTo({ directory: parts.slice(0, at + 1).join("") }, {}, part));
  const causes = new Set(
    [...map.querySelectorAll("[data-cause]")].map((tile) => tile.getAttribute("data-cause") || ""),
  );
  const key = colourKey([...causes].filter(Boolean).map((cause) => [{ "data-cause": cause }, cause]));
  key.prepend("Largest object:");
  return pane(
    "treemap",
    [
      make("h3", {}, report.live ? "Live bytes" : "Frame bytes"),
      make("p", { class: "trail" }, parts.length > 0 && [linkTo({}, {}, "all"), " \u203a ", ...trail]),
    ],
    groups.length > 0 ? map : make("p", {}, "Nothing here holds any bytes."),
    key,
  );
}
