// What a suspension needs, holds and keeps, in words: under each line of the source, and as one list.
import { make, prose } from "./dom.js";
import { USE_WORDS, keyOfObject, useOf } from "./use.js";
import { bytesText } from "./words.js";

/**
 * Each use that some of the objects have there, with those objects. The optimiser may keep one object in several
 * pieces, which count as one.
 * @type {(objects: Occupant[], state: number) => {use: Use, its: {first: Occupant, size: number}[]}[]}
 */
function usesAmong(objects, state) {
  return /** @type {Use[]} */ (["held", "kept", "needed"]).flatMap((use) => {
    const alike = new Map();
    for (const o of objects.filter((o) => useOf(o, state) === use)) {
      const key = [o.name, o.line, o.place, o.why].join("\n");
      alike.set(key, { first: alike.get(key)?.first ?? o, size: (alike.get(key)?.size ?? 0) + o.size });
    }
    return alike.size === 0 ? [] : { use, its: [...alike.values()].sort((a, b) => b.size - a.size) };
  });
}

/**
 * "only held: line 4096 B (in scope, last used on :52)".
 * @type {(c: Coroutine, objects: Occupant[], state: number) => HTMLElement[]}
 */
export const notesOn = (c, objects, state) =>
  usesAmong(objects, state).map(({ use, its }) =>
    make(
      "p",
      { class: "note", "data-use": use },
      `${USE_WORDS[use]}: `,
      its.flatMap(({ first, size }, at) => [
        at > 0 && "; ",
        `${first.name} ${bytesText(size, c)}`,
        ...(use === "needed" || first.why === first.name ? [] : prose(` (${first.why})`)),
      ]),
    ),
  );

/**
 * The objects by their use there, for a `<select>`. It reaches those whose line is out of sight or in another file.
 * @type {(c: Coroutine, objects: Occupant[], state: number) => HTMLElement[]}
 */
export function choicesAmong(c, objects, state) {
  /** @type {(o: Occupant, size: number) => HTMLElement} */
  const option = (o, size) =>
    make("option", { value: keyOfObject(c, o) }, `${bytesText(size, c)} ${o.name} ${o.line ? `:${o.line}` : ""}`);
  if (state < 0) return [make("option", { value: "" }, "Go to an object"), ...objects.map((o) => option(o, o.size))];
  const uses = usesAmong(objects, state);
  const counts = uses.map(({ use, its }) => `${its.length} ${USE_WORDS[use]}`);
  return [
    make("option", { value: "" }, uses.length > 0 ? `Go to: ${counts.join(", ")}` : "No object is here"),
    ...uses.map(({ use, its }) =>
      make(
        "optgroup",
        { label: USE_WORDS[use] },
        its.map(({ first, size }) => option(first, size)),
      ),
    ),
  ];
}
