// Which objects does a suspension need, and which does it only hold?
import { address } from "./address.js";
import { isOverhead, slotsOf } from "./report.js";
import { sum } from "./words.js";

/** @type {Record<Use, string>} */
export const USE_WORDS = { needed: "needed", held: "only held", kept: "compiler's", free: "vacant" };

/** @type {(occupant: Occupant, state: number) => Use} */
export function useOf(occupant, state) {
  if (occupant.cause === "padding") return "free";
  if (isOverhead(occupant) || occupant.needed?.includes(state)) return "needed";
  if (occupant.held?.includes(state)) return "held";
  return occupant.held || occupant.needed ? "free" : "kept";
}

/**
 * The bytes of the frame by their use there. They add up to its size.
 * @type {(c: Coroutine, state: number) => Record<Use, number>}
 */
export function bytesByUse(c, state) {
  const bytes = { needed: 0, held: 0, kept: 0, free: 0 };
  for (const slot of slotsOf(c)) {
    let counted = 0;
    for (const use of /** @type {Use[]} */ (["needed", "held", "kept"])) {
      const most = Math.max(counted, ...slot.filter((o) => useOf(o, state) === use).map((o) => o.size));
      bytes[use] += most - counted;
      counted = most;
    }
  }
  // The optimiser may keep two copies of one value, of which the code needs one.
  const copies = Math.max(0, bytes.needed - c.needed);
  bytes.needed -= copies;
  bytes.kept += copies;
  return { ...bytes, free: Math.max(0, c.size - sum(Object.values(bytes), (part) => part)) };
}

/**
 * In the address. A macro or a fold can put several at one place.
 * @type {(c: Coroutine, state: number) => string}
 */
export function keyOfState(c, state) {
  const { kind, line, column } = c.states[state];
  const before = c.states
    .slice(0, state)
    .filter((s) => s.kind === kind && s.line === line && s.column === column).length;
  return kind === "initial" || kind === "final" ? kind : `${line}:${column}${before ? `:${before}` : ""}`;
}

/** @type {(c: Coroutine, occupant: Occupant) => string} */
export const keyOfObject = (c, occupant) => `${occupant.name}:${c.occupants.indexOf(occupant)}`;

/**
 * -1 for none.
 * @param {Coroutine} c
 */
export const chosenState = (c) =>
  address.at ? c.states.findIndex((_, state) => keyOfState(c, state) === address.at) : -1;

/** @param {Coroutine} c */
export const chosenObject = (c) => c.occupants.find((occupant, at) => `${occupant.name}:${at}` === address.object);
