// What is on view is all in the address, so Back, a reload and a copied link give the same view.
import { breakable, make } from "./dom.js";
import { UNFILTERED, filterBy } from "./filter.js";
import { rememberPlace, returnToPlace } from "./place.js";
import { coroutineWithId, coroutines } from "./report.js";

/** What a step to another view leaves behind. The list stays as it is. */
const LEFT = { view: "", coroutine: "", at: "", object: "", directory: "" };

const NOWHERE = { ...LEFT, ...UNFILTERED, sort: "" };
/** @typedef {typeof NOWHERE} Address */

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = { ...NOWHERE };
  for (const key of /** @type {(keyof Address)[]} */ (Object.keys(read))) read[key] = given.get(key) || "";
  // Whatever else is there was meant to name a coroutine.
  if (!location.hash.includes("=")) read.coroutine = location.hash.slice(1);
  return read;
}

/** @param {Partial<Address>} parts */
const hashOf = (parts) =>
  `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`
    .replace(/%3A/g, ":")
    .replace(/%7E/g, "~");

export let address = readAddress();

/** @type {((before: Address) => void)[]} */
const watchers = [];

/** @param {Address} next */
function arrive(next) {
  const before = address;
  address = next;
  for (const watcher of watchers) watcher(before);
}

/**
 * Calls `draw` now, and whenever one of these parts changes.
 * @param {(keyof Address)[]} keys
 * @param {() => void} draw
 */
export function watch(keys, draw) {
  watchers.push((before) => keys.some((key) => before[key] !== address[key]) && draw());
  draw();
}

/**
 * A change within the view, which Back does not undo.
 * @param {Partial<Address>} changes
 */
export function adjust(changes) {
  arrive({ ...address, ...changes });
  history.replaceState(null, "", hashOf(address));
}

/** @type {(parts: Partial<Address>, isStep?: boolean) => void} */
export function visit(parts, isStep = true) {
  const next = { ...address, ...LEFT, ...parts };
  // The list always has a row for the coroutine that a link opens.
  const target = next.coroutine && coroutineWithId(next.coroutine);
  if (target && !filterBy(next)(target)) Object.assign(next, UNFILTERED);
  if (isStep && hashOf(next) !== hashOf(address)) {
    rememberPlace(hashOf(address));
    history.pushState(null, "", hashOf(next));
  }
  adjust(next);
  // In a narrow window, the list and the start of the view are both at the top of the page.
  scrollTo(0, 0);
}

/**
 * @param {Partial<Address>} parts
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function linkTo(parts, attributes, ...children) {
  const click = (/** @type {MouseEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(parts);
  };
  return make("a", { ...attributes, href: hashOf(parts), click }, ...children);
}

/**
 * A coroutine's name, which opens it if the report lists it.
 * @param {Mention} mention
 */
export function mentionOf({ label, listed }) {
  if (listed === undefined)
    return make("span", { class: "name", title: "This report does not list it" }, breakable(label));
  return linkTo(
    { coroutine: coroutines[listed].id },
    { class: "name", title: coroutines[listed].name },
    breakable(label),
  );
}

window.addEventListener("hashchange", () => {
  rememberPlace(hashOf(address));
  arrive(readAddress());
  returnToPlace(hashOf(address));
});
