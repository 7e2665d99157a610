// The list of coroutines: searched, filtered and sorted as the address says.
import { address, adjust, linkTo, visit, watch } from "./address.js";
import { columns, orderOf } from "./columns.js";
import { byId, make } from "./dom.js";
import { filterBy } from "./filter.js";
import { coroutineWithId, coroutines, slotsOf } from "./report.js";
import { counted } from "./words.js";

const PAGE_ROWS = 200;

const listRows = /** @type {HTMLTableSectionElement} */ (byId("rows"));
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const fixableBox = /** @type {HTMLInputElement} */ (byId("fixable"));

/** @type {Coroutine[]} */
let matches = [];
/** The position among them of the first that has a row. */
let firstShown = 0;

/** @param {Coroutine} c */
function listRowOf(c) {
  const parts = slotsOf(c)
    .map(([first]) => first)
    .filter((o) => o.size >= c.size / 100);
  const bar = parts.map((o) => make("span", { "data-cause": o.cause, style: `width:${(100 * o.size) / c.size}%` }));
  const { search, fixable, type, sort } = address;
  return make(
    "tr",
    {},
    make(
      "td",
      { title: `${c.name}\n${c.file}:${c.line}` },
      linkTo({ coroutine: c.id, search, fixable, type, sort }, { class: "name", tabindex: -1 }, c.label),
      make("small", {}, make("bdi", {}, `${c.file}:${c.line}`)),
      make("div", { class: "bar" }, bar),
    ),
    columns.slice(1).map((column) => make("td", {}, column.text(c))),
  );
}

const chosenPosition = () =>
  address.coroutine ? matches.indexOf(/** @type {Coroutine} */ (coroutineWithId(address.coroutine))) : -1;

/** @type {(position: number) => HTMLTableRowElement | undefined} */
const rowAt = (position) => listRows.rows[position - firstShown];

/** Only one row is in the tab order. The arrow keys reach the others. */
function markChosen() {
  const current = rowAt(chosenPosition());
  listRows.querySelector("[aria-current]")?.removeAttribute("aria-current");
  listRows.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  current?.setAttribute("aria-current", "true");
  (current || listRows.rows[0])?.querySelector("a")?.setAttribute("tabindex", "0");
}

/**
 * Gives rows to the page of matches that starts at `start`. Those that are there stay if it adjoins them.
 * @param {number} start
 */
function showPage(start) {
  const rows = matches.slice(start, start + PAGE_ROWS).map(listRowOf);
  if (start === firstShown + listRows.rows.length) listRows.append(...rows);
  else {
    if (start + PAGE_ROWS === firstShown) listRows.prepend(...rows);
    else listRows.replaceChildren(...rows);
    firstShown = start;
  }
  byId("earlier").hidden = firstShown === 0;
  byId("more").hidden = firstShown + listRows.rows.length === matches.length;
  markChosen();
}

function revealChosen() {
  const position = chosenPosition();
  const hadFocus = listRows.contains(document.activeElement);
  if (position >= 0 && !rowAt(position)) showPage(position - (position % PAGE_ROWS));
  markChosen();
  rowAt(position)?.scrollIntoView({ block: "nearest" });
  if (hadFocus) rowAt(position)?.querySelector("a")?.focus({ preventScroll: true });
}

function fillList() {
  if (searchBox.value !== address.search) searchBox.value = address.search;
  fixableBox.checked = address.fixable !== "";
  byId("type").hidden = !address.type;
  byId("type").textContent = `\u00d7 Only frames with ${address.type}`;
  const { column, direction } = orderOf(address.sort);
  matches = coroutines.filter(filterBy(address));
  matches.sort((a, b) => direction * (Number(column.key(a) > column.key(b)) - Number(column.key(a) < column.key(b))));
  [...byId("headings").children].forEach((heading, at) => {
    if (columns[at] !== column) heading.removeAttribute("aria-sort");
    else heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  });
  byId("count").textContent =
    `${matches.length} of ${counted(coroutines.length, "coroutine")}, in bytes. + at least, ~ about`;
  listRows.replaceChildren();
  byId("scroll").scrollTop = 0;
  showPage(0);
}

/**
 * Walking through the list is one step for Back.
 * @type {(position: number, isStep: boolean) => void}
 */
function moveTo(position, isStep) {
  const target = Math.max(0, Math.min(position, matches.length - 1));
  if (matches.length === 0) return;
  visit({ coroutine: matches[target].id }, isStep || !address.coroutine);
  revealChosen();
  rowAt(target)?.querySelector("a")?.focus();
}

function listenToKeys() {
  /** @type {Record<string, number | undefined>} */
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: Infinity, Enter: 0 };
  searchBox.onkeydown = (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    moveTo(0, true);
  };
  listRows.onkeydown = (event) => {
    const step = steps[event.key];
    if (step === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const row = /** @type {HTMLTableRowElement} */ (/** @type {Element} */ (event.target).closest("tr"));
    moveTo(firstShown + row.sectionRowIndex + step, step === 0);
    if (step === 0) byId("view").focus();
  };
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target === searchBox) return;
    event.preventDefault();
    searchBox.select();
    searchBox.focus();
  };
}

export function startList() {
  byId("table").style.setProperty("--figures", `${columns.length - 1}`);
  for (const column of columns) {
    const click = () => {
      const order = orderOf(address.sort);
      adjust({ sort: (order.column === column && order.direction === column.direction ? "-" : "") + column.title });
    };
    byId("headings").append(make("th", { scope: "col" }, make("button", { type: "button", click }, column.title)));
  }
  searchBox.oninput = () => adjust({ search: searchBox.value });
  fixableBox.onchange = () => adjust({ fixable: fixableBox.checked ? "yes" : "" });
  byId("type").onclick = () => adjust({ type: "" });
  byId("earlier").onclick = () => showPage(firstShown - PAGE_ROWS);
  byId("more").onclick = () => showPage(firstShown + listRows.rows.length);
  listenToKeys();
  watch(["search", "sort", "fixable", "type"], fillList);
  watch(["coroutine"], revealChosen);
}
