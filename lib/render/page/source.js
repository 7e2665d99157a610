// A coroutine's text, with its objects and suspensions marked.
import { address, adjust } from "./address.js";
import { faint, make, pane, prose, revealInPane } from "./dom.js";
import { choicesAmong, notesOn } from "./notes.js";
import { isOverhead, report } from "./report.js";
import { chosenObject, chosenState, toggleState } from "./use.js";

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
 * Where an object is declared, and why it is in the frame.
 * @param {Occupant} o
 */
function aboutObject(o) {
  const where = o.line ? ` on :${o.line}` : o.place ? `, declared at ${o.place}` : " has no line here";
  return [make("code", {}, o.name), where, ...(o.why === o.name ? [] : prose(`: ${o.why}`))];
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
    const title = its.map((o) => `${o.name}: ${o.why}`).join("\n");
    const element = make(
      "div",
      { "data-line": number, "data-cause": its[0]?.cause, title: title || undefined },
      gutterOf(c, number),
      codeOf(words),
    );
    return { number, its, element };
  });
  const status = make("p", { class: "status", role: "status" });
  const picker = /** @type {HTMLSelectElement} */ (make("select", { "aria-label": "Object" }));
  picker.onchange = () => adjust({ object: picker.value });
  const element = pane(
    "source",
    [make("h3", {}, "Source"), picker, status],
    lines.length > 0
      ? make(
          "pre",
          {},
          lines.map((line) => line.element),
        )
      : faint(`${c.file} was not at hand when this page was made.`),
    lines.length > 0 && c.line + lines.length <= c.endLine && faint(`Lines up to :${c.endLine} are not in this page.`),
  );
  /** @type {string | undefined} */
  let lastAt;

  /** @param {number} state */
  function markState(state) {
    picker.replaceChildren(...choicesAmong(c, objects, state));
    for (const { number, its, element } of lines) {
      const notes = state < 0 ? [] : notesOn(c, its, state);
      for (const note of element.querySelectorAll(".note")) note.remove();
      element.append(...notes);
      element.dataset.uses = notes.map((note) => note.dataset.use).join(" ");
      element.classList.toggle("suspended", state >= 0 && c.states[state].line === number);
    }
  }

  function update() {
    const state = chosenState(c);
    const object = chosenObject(c);
    const [isFirst, moved] = [lastAt === undefined, address.at !== lastAt];
    lastAt = address.at;
    if (moved) markState(state);
    for (const { number, element } of lines) element.classList.toggle("lit", object?.line === number);
    picker.value = address.object;
    if (picker.selectedIndex < 0) picker.value = "";
    status.replaceChildren(...(object ? aboutObject(object) : []));
    // It opens at its largest object, and then follows the choices.
    const wanted = moved && state >= 0 && !(isFirst && object?.line) ? c.states[state] : object;
    const line = (wanted ?? (isFirst ? objects[0] : undefined))?.line;
    const target = lines.find(({ number }) => number === line)?.element;
    if (target) revealInPane(target);
  }
  return { element, update };
}
