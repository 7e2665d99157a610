// The columns of the list of coroutines, and its order.
import { coroutines, report, savingOf } from "./report.js";
import { amount } from "./words.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(coroutine: Coroutine) => string | number} key What it is sorted by,
 * @property {1 | -1} direction and which way at first.
 * @property {(coroutine: Coroutine) => string} text
 */

/** @type {(title: string, key: (coroutine: Coroutine) => number) => Column} */
function bytesColumn(title, key) {
  const text = (/** @type {Coroutine} */ c) => `${c.approximate ? "~" : ""}${key(c) < 1e6 ? key(c) : amount(key(c))}`;
  return { title, key, direction: -1, text };
}

const neededColumn = bytesColumn("Needed", (c) => c.needed);
/** @type {Column} */
const liveColumn = { ...bytesColumn("Live", (c) => c.liveBytes ?? 0), text: (c) => amount(c.liveBytes ?? 0) };

/**
 * The list starts in the order of the second.
 * @type {Column[]}
 */
export const columns = [
  { title: "Coroutine", key: (c) => c.label, direction: 1, text: (c) => c.label },
  ...(report.live ? [liveColumn] : []),
  bytesColumn("Size", (c) => c.size),
  { ...neededColumn, text: (c) => (c.explained ? neededColumn.text(c) : "?") },
  { title: "Chain", key: (c) => c.peak, direction: -1, text: (c) => c.peakText },
  ...(coroutines.some((c) => c.fixes.length > 0) ? [bytesColumn("Saves", savingOf)] : []),
];

/**
 * "Size", or "-Size" for the other way round.
 * @param {string} sort
 */
export function orderOf(sort) {
  const column = columns.find(({ title }) => title === sort.replace("-", "")) || columns[1];
  return { column, direction: sort.startsWith("-") ? -column.direction : column.direction };
}
