// The report, and what follows from it directly.
import { byId } from "./dom.js";

/** @type {Report} */
export const report = JSON.parse(byId("data").textContent || "");
export const coroutines = report.coroutines;

/** What stands in the place of fixes where there are none. */
export const noFixes = report.untried ? `No fix is shown: ${report.untried}. Use --fixes.` : "No fix is known.";

/** @param {number} index */
export const nodeAt = (index) => /** @type {ChainNode} */ (report.nodes[index]);

/** @param {Occupant} occupant */
export const isOverhead = (occupant) => ["header", "promise", "padding"].includes(occupant.cause);

/**
 * The occupants of each slot, with the largest slot first and those of every frame last.
 * @param {Coroutine} coroutine
 */
export function slotsOf(coroutine) {
  /** @type {Occupant[][]} */
  const slots = [];
  coroutine.occupants.forEach((occupant, at, all) => {
    if (at > 0 && all[at - 1].offset === occupant.offset) slots[slots.length - 1].push(occupant);
    else slots.push([occupant]);
  });
  const weight = (/** @type {Occupant} */ first) =>
    isOverhead(first) && first.size * 5 < coroutine.size ? 0 : first.size;
  return slots.sort(([a], [b]) => weight(b) - weight(a) || (a.line ?? 0) - (b.line ?? 0));
}

/**
 * What the best of its fixes saves.
 * @type {(coroutine: Coroutine, onlySafe?: boolean) => number}
 */
export const savingOf = (coroutine, onlySafe = false) =>
  Math.max(0, ...coroutine.fixes.filter((fix) => fix.safe || !onlySafe).map((fix) => fix.saves));

/**
 * An id is "name~definition", and "name~definition~layout" where the definition has several. A link still holds when
 * the only layout gains or loses that part.
 * @param {string} id
 */
export function coroutineWithId(id) {
  const definitionOf = (/** @type {string} */ whole) => whole.split("~", 2).join("~");
  const layouts = coroutines.filter((coroutine) => definitionOf(coroutine.id) === definitionOf(id));
  return layouts.length === 1 ? layouts[0] : layouts.find((coroutine) => coroutine.id === id);
}
