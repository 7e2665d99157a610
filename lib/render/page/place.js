// Where the reader was in each view that they left. Back finds the scroll, the open parts and the focus as they were.
import { byId } from "./dom.js";

const scrollers = () => [document.documentElement, ...document.querySelectorAll("#scroll, #view, .body")];
const folds = () => [...byId("view").querySelectorAll("details")];
const stops = () => /** @type {HTMLElement[]} */ ([...byId("view").querySelectorAll("a")]);

/** @type {Map<string, {tops: number[], open: boolean[], focus: number}>} */
const places = new Map();

/** @param {string} hash */
export function rememberPlace(hash) {
  places.set(hash, {
    tops: scrollers().map((scroller) => scroller.scrollTop),
    open: folds().map((fold) => fold.open),
    focus: stops().findIndex((stop) => stop === document.activeElement),
  });
}

/** @param {string} hash */
export function returnToPlace(hash) {
  const place = places.get(hash);
  if (!place) return;
  for (const [at, fold] of folds().entries()) fold.open = place.open[at];
  stops()[place.focus]?.focus({ preventScroll: true });
  for (const [at, scroller] of scrollers().entries()) scroller.scrollTop = place.tops[at];
}

history.scrollRestoration = "manual";
