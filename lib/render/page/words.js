// Figures as text.

/**
 * Frame sizes read as in the terminal.
 * @param {number} number
 */
export const grouped = (number) => (Math.abs(number) < 10000 ? `${number}` : number.toLocaleString("en-US"));

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(bytes: number, of?: {approximate: boolean}) => string} */
export const bytesText = (bytes, of) => `${of?.approximate ? "~" : ""}${grouped(bytes)} B`;

/**
 * Rounded, for the bytes of a running program.
 * @param {number} bytes
 */
export function amount(bytes) {
  if (bytes < 1e4) return bytesText(bytes);
  if (bytes < 1e6) return `${(bytes / 1e3).toFixed(bytes < 1e5 ? 1 : 0)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** @type {<T>(items: T[], weigh: (item: T) => number) => number} */
export const sum = (items, weigh) => items.reduce((total, item) => total + weigh(item), 0);

/** @param {State} state */
export const stateName = (state) =>
  state.kind === "initial" ? "start" : state.kind === "final" ? "end" : `:${state.line}`;
