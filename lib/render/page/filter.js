// Which coroutines does the list keep?
import { coroutines, report } from "./report.js";

/** The parts of the address that narrow the list. */
export const UNFILTERED = { search: "", fixable: "", type: "" };

/** @type {Map<Coroutine, string>} */
const searchTexts = new Map();

/** @param {Coroutine} c */
function searchTextOf(c) {
  const objects = () => c.occupants.map((o) => `${o.name} ${o.type || ""} ${o.cause}`);
  const words = searchTexts.get(c) || [c.name, c.label, `${c.file}:${c.line}`, ...objects()].join(" ").toLowerCase();
  searchTexts.set(c, words);
  return words;
}

/**
 * In the address. Shortened names can be alike, and so can those of lambdas.
 * @param {TypeCost} cost
 */
export function keyOfType(cost) {
  const rank = report.types.filter(({ type }) => type === cost.type).indexOf(cost);
  return rank === 0 ? cost.type : `${cost.type} (${rank + 1})`;
}

/** @type {(filter: typeof UNFILTERED) => (c: Coroutine) => boolean} */
export function filterBy({ search, fixable, type }) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const holders = new Set(report.types.find((cost) => keyOfType(cost) === type)?.frames.map((at) => coroutines[at]));
  return (c) =>
    (!fixable || c.fixes.length > 0) && (!type || holders.has(c)) && words.every((w) => searchTextOf(c).includes(w));
}
