// The list of coroutines: searched, filtered and sorted as the address says.
import { address, adjust, visit, watch } from "./address.js";
import { columns, orderOf } from "./columns.js";
import { byId, make } from "./dom.js";
import { coroutineWithId, coroutines, slotsOf } from "./report.js";
import { counted } from "./words.js";

const PAGE_ROWS = 200;

const listRows = /** @type {HTMLTableSectionElement} */ (byId("rows"));
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const fixableBox = /** @type {HTMLInputElement} */ (byId("fixable"));

/** @type {Coroutine[]} */
let matches = [];
/** @type {Map<Coroutine, string>} */
const searchTexts = new Map();

/** @param {Coroutine} c */
function searchTextOf(c) {
  const objects = () => c.occupants.map((o) => `${o.name} ${o.type || ""} ${o.cause}`);
  const words = searchTexts.get(c) || [c.name, c.label, `${c.file}:${c.line}`, ...objects()].join(" ").toLowerCase();
  searchTexts.set(c, words);
  return words;
}

/** @param {Coroutine} c */
function listRowOf(c) {
  const parts = slotsOf(c)
    .map(([first]) => first)
    .filter((o) => o.size >= c.size / 100);
  const bar = parts.map((o) => make("span", { "data-cause": o.cause, style: `width:${(100 * o.size) / c.size}%` }));
  return make(
    "tr",
    { tabindex: -1, click: () => visit({ coroutine: c.id }) },
    make(
      "td",
      { title: `${c.name}\n${c.file}:${c.line}` },
      make("div", { class: "name" }, c.label),
      make("small", {}, make("bdi", {}, `${c.file}:${c.line}`)),
      make("div", { class: "bar" }, bar),
    ),
    columns.slice(1).map((column) => make("td", {}, column.text(c))),
  );
}

/** Only one row is in the tab order. The arrow keys reach the others. */
function markChosen() {
  const chosen = address.coroutine ? coroutineWithId(address.coroutine) : undefined;
  const current = chosen && listRows.rows[matches.indexOf(chosen)];
  for (const row of listRows.querySelectorAll('[tabindex="0"]')) {
    row.setAttribute("tabindex", "-1");
    row.removeAttribute("aria-current");
  }
  if (current) current.setAttribute("aria-current", "true");
  if (matches.length > 0) (current || listRows.rows[0]).tabIndex = 0;
  return current;
}

function showMore() {
  const shown = listRows.rows.length;
  listRows.append(...matches.slice(shown, shown + PAGE_ROWS).map(listRowOf));
  byId("more").hidden = listRows.rows.length === matches.length;
  markChosen();
}

function fillList() {
  if (searchBox.value !== address.search) searchBox.value = address.search;
  fixableBox.checked = address.fixable !== "";
  const words = address.search.toLowerCase().split(/\s+/).filter(Boolean);
  const { column, direction } = orderOf(address.sort);
  matches = coroutines.filter(
    (c) => (!address.fixable || c.fixes.length > 0) && words.every((w) => searchTextOf(c).includes(w)),
  );
  matches.sort((a, b) => direction * (Number(column.key(a) > column.key(b)) - Number(column.key(a) < column.key(b))));
  [...byId("headings").children].forEach((heading, at) => {
    if (columns[at] !== column) heading.removeAttribute("aria-sort");
    else heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  });
  byId("count").textContent =
    `${matches.length} of ${counted(coroutines.length, "coroutine")}, in bytes. + at least, ~ about`;
  listRows.replaceChildren();
  byId("scroll").scrollTop = 0;
  showMore();
}

/**
 * Walking through the list is one step for Back.
 * @type {(position: number, isStep: boolean) => void}
 */
function moveTo(position, isStep) {
  const target = Math.max(0, Math.min(position, matches.length - 1));
  if (matches.length === 0) return;
  if (target >= listRows.rows.length) showMore();
  visit({ coroutine: matches[target].id }, isStep || !address.coroutine);
  listRows.rows[target].focus();
}

function listenToKeys() {
  /** @type {Record<string, number | undefined>} */
  const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, Enter: 0 };
  searchBox.onkeydown = (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    moveTo(0, true);
  };
  listRows.onkeydown = (event) => {
    const step = steps[event.key];
    if (step === undefined || event.altKey) return;
    event.preventDefault();
    moveTo(/** @type {HTMLTableRowElement} */ (event.target).sectionRowIndex + step, step === 0);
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
  byId("more").onclick = showMore;
  listenToKeys();
  watch(["search", "sort", "fixable"], fillList);
  watch(["coroutine"], () => {
    const current = markChosen();
    if (current) current.scrollIntoView({ block: "nearest" });
  });
}
