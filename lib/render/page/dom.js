// Everything on the page is made here. Strings become text nodes, so no name or source line is ever markup.

/**
 * @param {string} tag
 * @param {Attributes} attributes Those that are functions are listeners: `click`, `keydown`.
 * @param {...(Child | Child[])} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value !== undefined && value !== false) element.setAttribute(name, `${value}`);
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * A name that prefers to break between its parts.
 * @param {string} name
 */
export const breakable = (name) => name.split(/(?<=::)|(?=[<(])/).flatMap((part) => [part, make("wbr", {})]);

/**
 * A sentence in which `backticks` mark code.
 * @param {string} words
 */
export const prose = (words) => words.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {...(Child | Child[])} children */
export const faint = (...children) => make("p", { class: "faint" }, ...children);

/** @type {(value: string, words: string) => HTMLElement} */
export const figure = (value, words) => make("div", {}, make("b", {}, value), make("small", {}, words));

/**
 * A titled part of the view. Its body scrolls below the title.
 * @param {string} name
 * @param {Child[]} title
 * @param {...(Child | Child[])} children
 */
export function pane(name, title, ...children) {
  return make(
    "section",
    { class: `pane ${name}` },
    make("div", { class: "title" }, title),
    make("div", { class: "body" }, ...children),
  );
}

/**
 * The first `figures` columns are numbers.
 * @param {string[]} titles
 * @param {number} figures
 * @param {(Child | Child[])[][]} rows
 */
export function table(titles, figures, rows) {
  const side = (/** @type {number} */ column) => column < figures && "number";
  return make(
    "table",
    { class: "plain" },
    make(
      "thead",
      {},
      make(
        "tr",
        {},
        titles.map((title, at) => make("th", { scope: "col", class: side(at) }, title)),
      ),
    ),
    make(
      "tbody",
      {},
      rows.map((cells) =>
        make(
          "tr",
          {},
          cells.map((cell, at) => make("td", { class: side(at) }, cell)),
        ),
      ),
    ),
  );
}

/**
 * In place of a view whose results the page was not given.
 * @param {HTMLElement} title
 * @param {string} purpose
 * @param {string[]} commands
 */
export function howToGet(title, purpose, commands) {
  const lines = commands.map((command) => make("div", {}, command));
  return make("div", { class: "sheet" }, title, make("p", {}, purpose), make("pre", {}, lines));
}

/**
 * Scrolls a pane's body, and nothing around it, to an element that is out of sight or under `covered` pixels at its top.
 * @type {(element: HTMLElement, covered?: number) => void}
 */
export function revealInPane(element, covered = 0) {
  const body = /** @type {HTMLElement} */ (element.closest(".body"));
  const { top, height } = element.getBoundingClientRect();
  const above = top - body.getBoundingClientRect().top - covered;
  const spare = Math.max(0, body.clientHeight - covered - height);
  if (above < -1 || above > spare + 1) body.scrollTop += above - spare / 2;
}

/** @param {[attributes: Attributes, words: string][]} entries */
export const colourKey = (entries) =>
  make(
    "p",
    { class: "key faint" },
    entries.map(([attributes, words]) => make("span", {}, make("i", attributes), words)),
  );
