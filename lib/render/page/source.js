// A coroutine's text, with its objects and suspensions marked.
import { address } from "./address.js";
import { colourKey, faint, make, pane } from "./dom.js";
import { toggleState } from "./frame.js";
import { isOverhead, report } from "./report.js";
import { USE_WORDS, chosenObject, chosenState, useOf } from "./use.js";
import { bytesText } from "./words.js";

const MAX_NAMED = 3;
const MAX_CODE_INDENT = 20;
const sourceFiles = new Map(report.sources.map(([file, lines]) => [file, new Map(lines)]));

/**
 * Without the indentation that they all have.
 * @param {Coroutine} c
 */
function linesOf(c) {
  const file = sourceFiles.get(c.file) || new Map();
  /** @type {string[]} */
  const lines = [];
  for (let line = c.line; line <= c.endLine && file.has(`${line}`); ++line) lines.push(file.get(`${line}`));
  const indent = Math.min(...lines.filter((words) => /^\s*[^\s#]/.test(words)).map((words) => words.search(/\S/)));
  return lines.map((words) => words.slice(Math.min(indent, Math.max(words.search(/\S/), 0))));
}

/**
 * A line that wraps goes on a little to the right of its own start.
 * @param {string} words
 */
function codeOf(words) {
  const indent = words.slice(0, Math.max(words.search(/\S/), 0)).replace(/\t/g, "    ").length;
  return make("code", { style: `--indent:${Math.min(indent, MAX_CODE_INDENT)}ch` }, words.trimStart());
}

/**
 * "needed: client 4384 B".
 * @type {(objects: Occupant[], state: number) => string}
 */
function noteOn(objects, state) {
  return /** @type {Use[]} */ (["needed", "held"])
    .flatMap((use) => {
      // The optimiser may keep one object in several pieces.
      const sizes = new Map();
      for (const o of objects) if (useOf(o, state) === use) sizes.set(o.name, (sizes.get(o.name) ?? 0) + o.size);
      const named = [...sizes].slice(0, MAX_NAMED).map(([name, size]) => `${name} ${bytesText(size)}`);
      return sizes.size === 0 ? [] : `${USE_WORDS[use]}: ${named.join(", ")}${sizes.size > MAX_NAMED ? ", ..." : ""}`;
    })
    .join("; ");
}

/**
 * A click goes through the suspensions of the line.
 * @type {(c: Coroutine, line: number) => HTMLElement}
 */
function gutterOf(c, line) {
  const states = c.states.flatMap((state, at) =>
    state.line === line && state.kind !== "initial" && state.kind !== "final" ? at : [],
  );
  if (states.length === 0) return make("span", { "data-number": line });
  const click = () => toggleState(c, states[Math.min(states.indexOf(chosenState(c)) + 1, states.length - 1)]);
  return make("button", {
    type: "button",
    "data-number": line,
    "aria-label": `Suspension on line ${line}`,
    tabindex: -1,
    click,
  });
}

/**
 * `update` shows the choices that the address has.
 * @param {Coroutine} c
 */
export function sourcePane(c) {
  const objects = c.occupants.filter((o) => !isOverhead(o)).sort((a, b) => b.size - a.size);
  const lines = linesOf(c).map((words, at) => {
    const number = c.line + at;
    const its = objects.filter((o) => o.line === number);
    const element = make(
      "div",
      { "data-line": number, "data-cause": its.length > 0 && its[0].cause },
      gutterOf(c, number),
      codeOf(words),
    );
    return { number, its, element };
  });
  const status = make("p", { class: "status", role: "status" });
  const key = colourKey([
    [{ class: "needed" }, USE_WORDS.needed],
    [{ class: "held" }, USE_WORDS.held],
  ]);
  const element = pane(
    "source",
    [make("h3", {}, "Source"), status, key],
    lines.length > 0
      ? make(
          "pre",
          {},
          lines.map((line) => line.element),
        )
      : faint(`${c.file} was not at hand when this page was made.`),
    lines.length > 0 && c.line + lines.length <= c.endLine && faint(`Lines up to :${c.endLine} are not in this page.`),
  );
  const body = /** @type {HTMLElement} */ (element.lastChild);
  /** @type {string | undefined} */
  let lastAt;

  function update() {
    const state = chosenState(c);
    const object = chosenObject(c);
    for (const { number, its, element } of lines) {
      const uses = state < 0 ? [] : its.map((o) => useOf(o, state));
      element.dataset.use = uses.find((use) => use === "needed" || use === "held") || "";
      element.dataset.note = state < 0 ? "" : noteOn(its, state);
      element.classList.toggle("lit", object !== undefined && object.line === number);
      element.classList.toggle("suspended", state >= 0 && c.states[state].line === number);
    }
    key.hidden = state < 0;
    status.textContent = !object
      ? ""
      : object.line
        ? `${object.name} on :${object.line}`
        : `${object.name} has no line here`;
    // It opens at its largest object, and then follows the choices.
    const moved = address.at !== lastAt && state >= 0;
    const wanted = moved ? c.states[state].line : (object ?? (lastAt === undefined ? objects[0] : undefined))?.line;
    lastAt = address.at;
    const target = lines.find(({ number }) => number === wanted)?.element;
    if (!target) return;
    const top = target.offsetTop - body.scrollTop;
    if (top < 0 || top + target.offsetHeight > body.clientHeight)
      body.scrollTop = target.offsetTop - body.clientHeight / 2;
  }
  return { element, update };
}
