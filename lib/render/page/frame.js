// A frame's objects against its suspensions. Either can be chosen.
import { address, adjust } from "./address.js";
import { colourKey, faint, make, pane, prose, revealInPane } from "./dom.js";
import { slotsOf } from "./report.js";
import {
  USE_WORDS,
  bytesByUse,
  chosenObject,
  chosenState,
  keyOfObject,
  keyOfState,
  toggleState,
  useOf,
} from "./use.js";
import { bytesText, counted, stateName, sum } from "./words.js";

const MAX_OCCUPANTS = 80;
const MAX_STATES = 40;
/** With more suspensions than these, their headings stand upright, and then only some have room. */
const [MAX_LEVEL, MAX_LABELLED] = [5, 16];

/**
 * Those that get a column. If they are many: one at which each large object is needed, and then those that need most.
 * @param {Coroutine} c
 */
function statesToDraw(c) {
  const states = c.states.map((_, state) => state);
  if (states.length <= MAX_STATES) return states;
  const needed = states.map((state) => sum(c.occupants, (o) => (useOf(o, state) === "needed" ? o.size : 0)));
  const ofLargest = slotsOf(c)
    .slice(0, MAX_STATES / 2)
    .flatMap(([first]) => first.needed?.slice(-1) ?? []);
  const wanted = new Set([...ofLargest, ...states.sort((a, b) => needed[b] - needed[a])]);
  return [...wanted].slice(0, MAX_STATES).sort((a, b) => a - b);
}

/** @type {(c: Coroutine, o: Occupant, shares: boolean, states: number[]) => HTMLElement} */
function occupantRow(c, o, shares, states) {
  const isLarge = o.size >= c.size / 20;
  const choose = () => adjust({ object: keyOfObject(c, o) });
  // Not on focus, which a press of the mouse gives too: the open row would close and move this one before the release.
  const keyup = (/** @type {KeyboardEvent} */ { key }) => key === "Tab" && choose();
  const title = [o.type, `${o.why} [${o.cause}]`, `at offset ${o.offset}`].filter(Boolean).join("\n");
  return make(
    "tr",
    { "data-cause": o.cause, class: isLarge && "large", tabindex: -1, keyup, click: choose },
    make("td", { title: shares && "It shares its slot" }, shares ? `(${o.size})` : `${o.size}`),
    make(
      "td",
      { title },
      make("code", {}, o.name),
      " ",
      make("span", { class: "faint type" }, o.type),
      make("div", { class: "why" }, o.why !== o.name && prose(o.why), o.place && ` (${o.place})`),
      o.members?.map(({ size, words }) => make("small", { class: size < c.size / 10 && "minor" }, words)),
    ),
    states.map((state) => {
      const use = useOf(o, state);
      const words = use === "kept" ? `${USE_WORDS.kept}: ${o.cause}` : USE_WORDS[use];
      return make("td", {
        class: `cell ${use}`,
        "data-state": state,
        title: `${o.name} at ${stateName(c.states[state])}: ${words}`,
        "aria-label": words,
        click: () => adjust({ at: keyOfState(c, state) }),
      });
    }),
  );
}

/** @param {KeyboardEvent} event */
function moveAmongRows(event) {
  const row = /** @type {HTMLElement} */ (event.target);
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const next = event.key === "ArrowDown" ? row.nextElementSibling : row.previousElementSibling;
  if (!(next instanceof HTMLElement)) return;
  next.focus();
  next.click();
}

/**
 * The key to the cells. With a suspension chosen, it says how the frame's bytes are used there.
 * @type {(c: Coroutine, state: number) => HTMLElement}
 */
function keyToUses(c, state) {
  /** @type {(use: Use, words: string, cause?: string) => [Attributes, string]} */
  const entry = (use, words, cause = "") => [{ class: `cell ${use}`, "data-cause": cause }, words];
  return colourKey(
    state < 0
      ? [entry("needed", USE_WORDS.needed), entry("held", USE_WORDS.held), entry("kept", "kept, as its row explains")]
      : bytesByUse(c, state).map(({ use, cause, bytes }) =>
          entry(use, `${bytesText(bytes, c)} ${USE_WORDS[use]}${cause && `: ${cause}`}`, cause),
        ),
  );
}

/** @param {Coroutine} c */
function pickerOf(c) {
  const nameOf = (/** @type {State} */ state) =>
    state.kind === "await" || state.kind === "yield"
      ? `co_${state.kind} on :${state.line}`
      : `at the ${stateName(state)}`;
  const options = c.states.map((state, at) => make("option", { value: keyOfState(c, at) }, nameOf(state)));
  const picker = /** @type {HTMLSelectElement} */ (
    make("select", { "aria-label": "Suspension" }, make("option", { value: "" }, "Choose a suspension"), options)
  );
  picker.onchange = () => adjust({ at: picker.value });
  return picker;
}

/**
 * `update` shows the choices that the address has.
 * @param {Coroutine} c
 */
export function framePane(c) {
  const states = statesToDraw(c);
  const all = slotsOf(c).flatMap((slot) => slot.map((occupant, at) => ({ occupant, shares: at > 0 })));
  // A sharer that merely fits into its slot tells little, so it goes after the slots.
  const isMinor = (/** @type {typeof all[0]} */ { occupant, shares }) => Number(shares && occupant.size < c.size / 20);
  const shown = all.sort((a, b) => isMinor(a) - isMinor(b)).slice(0, MAX_OCCUPANTS);
  const rows = shown.map(({ occupant, shares }) => occupantRow(c, occupant, shares, states));
  const headings = states.map((state, at) =>
    make(
      "th",
      { scope: "col", "data-state": state },
      make(
        "button",
        { type: "button", tabindex: -1, title: stateName(c.states[state]), click: () => toggleState(c, state) },
        at % Math.ceil(states.length / MAX_LABELLED) === 0 && stateName(c.states[state]),
      ),
    ),
  );
  const picker = pickerOf(c);
  const status = make("div", { class: "status", role: "status" });
  const titles = ["bytes", "what and why"].map((title) => make("th", { scope: "col" }, title));
  const head = make("thead", {}, make("tr", {}, titles, headings));
  const body = make("tbody", { keydown: moveAmongRows }, rows);
  const grid = make(
    "table",
    { class: `grid ${states.length > MAX_LEVEL ? "upright" : ""}`, style: `--states:${states.length}` },
    head,
    body,
  );
  const undrawn = faint();
  const element = pane(
    "frame",
    [make("h3", {}, "Frame"), picker, status],
    grid,
    undrawn,
    c.states.length > states.length &&
      faint(`Not drawn: ${counted(c.states.length - states.length, "suspension")}; the list above has all.`),
  );

  function update() {
    const state = chosenState(c);
    const object = chosenObject(c);
    // The source and the address can choose an object that was too small to be drawn.
    const wanted = all.find(({ occupant }) => occupant === object);
    if (wanted && !shown.includes(wanted)) {
      shown.push(wanted);
      rows.push(body.appendChild(occupantRow(c, wanted.occupant, wanted.shares, states)));
    }
    undrawn.hidden = all.length === shown.length;
    undrawn.textContent = `Not drawn: ${counted(all.length - shown.length, "smaller object")}.`;
    picker.value = state < 0 ? "" : address.at;
    status.replaceChildren(keyToUses(c, state));
    for (const cell of grid.querySelectorAll("[data-state]"))
      cell.classList.toggle("chosen", cell.getAttribute("data-state") === `${state}`);
    const current = shown.findIndex(({ occupant }) => occupant === object);
    shown.forEach(({ occupant }, at) => {
      rows[at].dataset.use = state < 0 ? "" : useOf(occupant, state);
      rows[at].setAttribute("aria-current", `${at === current}`);
      rows[at].tabIndex = at === Math.max(current, 0) ? 0 : -1;
    });
    if (wanted) revealInPane(rows[current], head.offsetHeight);
  }
  return { element, update };
}
