// Which objects does a suspension need, and which does it only hold?
import { address, adjust } from "./address.js";
import { isOverhead, slotsOf } from "./report.js";
import { sum } from "./words.js";

/** @type {Record<Use, string>} */
export const USE_WORDS = { needed: "needed", held: "only held", kept: "kept", free: "vacant" };

/**
 * An object is "kept" if the source ties it to no suspension, so that only its cause says why it is in the frame.
 * @type {(occupant: Occupant, state: number) => Use}
 */
export function useOf(occupant, state) {
  if (occupant.cause === "padding") return "free";
  if (isOverhead(occupant) || occupant.needed?.includes(state)) return "needed";
  if (occupant.held?.includes(state)) return "held";
  return occupant.held || occupant.needed ? "free" : "kept";
}

/**
 * The bytes of the frame by their use there, and those that are kept by their cause. They add up to its size.
 * @type {(c: Coroutine, state: number) => {use: Use, cause: string, bytes: number}[]}
 */
export function bytesByUse(c, state) {
  const bytes = { needed: 0, held: 0 };
  /** @type {Map<string, number>} */
  const kept = new Map();
  for (const slot of slotsOf(c)) {
    let counted = 0;
    for (const use of /** @type {const} */ (["needed", "held", "kept"])) {
      const largest = slot.find((o) => useOf(o, state) === use);
      if (!largest || largest.size <= counted) continue;
      if (use === "kept") kept.set(largest.cause, (kept.get(largest.cause) ?? 0) + largest.size - counted);
      else bytes[use] += largest.size - counted;
      counted = largest.size;
    }
  }
  // The optimiser may keep two copies of one value, of which the code needs one.
  const copies = Math.max(0, bytes.needed - c.needed);
  kept.set("second copy", copies);
  /** @type {(use: Use, bytes: number, cause?: string) => ReturnType<typeof bytesByUse>[0]} */
  const part = (use, bytes, cause = "") => ({ use, bytes, cause });
  const parts = [
    part("needed", bytes.needed - copies),
    part("held", bytes.held),
    ...[...kept].map(([cause, size]) => part("kept", size, cause)),
  ];
  return [...parts, part("free", c.size - sum(parts, (p) => p.bytes))].filter((p) => p.bytes > 0);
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

/** @type {(c: Coroutine, state: number) => void} */
export const toggleState = (c, state) => adjust({ at: chosenState(c) === state ? "" : keyOfState(c, state) });

/**
 * -1 for none.
 * @param {Coroutine} c
 */
export const chosenState = (c) =>
  address.at ? c.states.findIndex((_, state) => keyOfState(c, state) === address.at) : -1;

/** @param {Coroutine} c */
export const chosenObject = (c) => c.occupants.find((occupant, at) => `${occupant.name}:${at}` === address.object);
