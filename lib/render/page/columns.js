// The columns of the table of coroutines.
/* exported columnsFor */
"use strict";

/**
 * @typedef {object} Listed
 * @property {string} label
 * @property {boolean} approximate
 * @property {number} size
 * @property {number} needed
 * @property {number} peak
 * @property {string} peakText
 * @property {number} [liveBytes] Only if the report was made with a measurement.
 */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(coroutine: Listed) => string | number} key What it is sorted by,
 * @property {1 | -1} direction and which way at first.
 * @property {(coroutine: Listed) => string} [text] Its figure.
 */

/**
 * The table starts in the order of the second.
 * @param {Listed[]} coroutines
 * @returns {Column[]}
 */
function columnsFor(coroutines) {
  /** @type {(title: string, key: (coroutine: Listed) => number) => Column} */
  const bytes = (title, key) => ({ title, key, direction: -1, text: (c) => `${c.approximate ? "~" : ""}${key(c)}` });
  return [
    { title: "Coroutine", key: (c) => c.label, direction: 1 },
    ...(coroutines.some((c) => c.liveBytes !== undefined) ? [bytes("Live", (c) => c.liveBytes || 0)] : []),
    bytes("Size", (c) => c.size),
    bytes("Needed", (c) => c.needed),
    { title: "Chain", key: (c) => c.peak, direction: -1, text: (c) => c.peakText },
  ];
}
