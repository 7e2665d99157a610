// Where the reader was in each view that they left. Back finds the scroll, the open parts and the focus as they were.
import { byId } from "./dom.js";

const scrollers = () => [document.documentElement, ...document.querySelectorAll("#view, .body")];
const folds = () => [...byId("view").querySelectorAll("details")];
const stops = () => [...byId("view").querySelectorAll("a")];
const firstRow = () => byId("rows").querySelector("a")?.href;

/** @type {Map<string, {tops: number[], open: boolean[], focus: number, firstRow?: string, listTop: number}>} */
const places = new Map();

/** @param {string} hash */
export function rememberPlace(hash) {
  places.set(hash, {
    tops: scrollers().map((scroller) => scroller.scrollTop),
    open: folds().map((fold) => fold.open),
    focus: stops().indexOf(/** @type {HTMLAnchorElement} */ (document.activeElement)),
    firstRow: firstRow(),
    listTop: byId("scroll").scrollTop,
  });
}

/** @param {string} hash */
export function returnToPlace(hash) {
  const place = places.get(hash);
  if (!place) return;
  for (const [at, fold] of folds().entries()) fold.open = place.open[at];
  stops()[place.focus]?.focus({ preventScroll: true });
  for (const [at, scroller] of scrollers().entries()) scroller.scrollTop = place.tops[at];
  // A long list may start at another row by now, and then the same offset is another place.
  if (firstRow() === place.firstRow) byId("scroll").scrollTop = place.listTop;
}

history.scrollRestoration = "manual";
