"use strict";

const PAGE_ROWS = 200;
const MAX_OCCUPANTS = 80;
const MAX_STATES = 60;
const MAX_DEPTH = 24;
const OVERHEAD = new Set(["header", "promise", "padding"]);

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const sources = new Map(report.sources.map(([file, lines]) => [file, new Map(lines)]));
report.nodes.forEach((node, index) => (node.index = index));
const coroutines = report.nodes.filter((node) => node.states);

// Everything on the page is made here, and strings become text nodes, so no name or source line is ever markup.
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const sizeText = (bytes, coroutine) => (coroutine.approximate ? "~" : "") + bytes;
const slotsOf = (coroutine) => coroutine.occupants.filter((o, i, all) => i === 0 || o.offset !== all[i - 1].offset);

// The table

const columns = columnsFor(coroutines);
const rows = byId("table").tBodies[0];
let order = { column: columns[1], direction: -1 };
let matches = [];
let chosen = null;

function searchText(c) {
  const objects = c.occupants.map((o) => `${o.name} ${o.type ?? ""} ${o.cause}`);
  return (c.searchText ??= [c.name, `${c.file}:${c.line}`, ...objects].join(" ").toLowerCase());
}

function rowOf(c) {
  const parts = slotsOf(c).filter((o) => o.size >= c.size / 100);
  const bar = parts.map((o) => make("span", { "data-cause": o.cause, style: `width:${(100 * o.size) / c.size}%` }));
  return make("tr", { "data-index": c.index, tabindex: -1, onclick: () => choose(c) },
    make("td", { title: `${c.name}\n${c.file}` }, make("div", { class: "name" }, c.label),
      make("small", {}, `${c.file.split("/").slice(-2).join("/")}:${c.line}`),
      make("div", { class: "bar" }, bar)),
    columns.slice(1).map((column) => make("td", {}, column.text(c))));
}

// Only one row is in the tab order. The arrow keys reach the others.
function markChosen() {
  const current = rows.querySelector(`[data-index="${chosen?.index}"]`);
  for (const row of rows.querySelectorAll('[tabindex="0"]')) {
    row.tabIndex = -1;
    row.removeAttribute("aria-current");
  }
  current?.setAttribute("aria-current", "true");
  (current ?? rows.firstChild)?.setAttribute("tabindex", 0);
}

function showMore() {
  const shown = rows.childElementCount;
  rows.append(...matches.slice(shown, shown + PAGE_ROWS).map(rowOf));
  byId("more").hidden = rows.childElementCount === matches.length;
  byId("count").textContent = `${matches.length} of ${counted(coroutines.length, "coroutine")}. ` +
    "In bytes; + is a lower bound, ~ is approximate.";
  markChosen();
}

function refresh() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const { column: { key }, direction } = order;
  matches = coroutines.filter((c) => words.every((word) => searchText(c).includes(word)));
  matches.sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))));
  for (const column of columns) {
    if (column !== order.column) column.heading.removeAttribute("aria-sort");
    else column.heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  }
  rows.replaceChildren();
  byId("scroll").scrollTop = 0;
  showMore();
}

function moveTo(position) {
  const target = Math.max(0, Math.min(position, matches.length - 1));
  if (!matches[target]) return;
  if (target >= rows.childElementCount) showMore();
  choose(matches[target]);
  rows.children[target].focus();
}

// One coroutine

function useOf(occupant, state) {
  if (OVERHEAD.has(occupant.cause)) return ["needed", "in every frame"];
  if (occupant.needed?.includes(state)) return ["needed", "needed"];
  if (occupant.held?.includes(state)) return ["held", "held but not needed"];
  return occupant.held ? ["", "unused"] : ["kept", "kept by the compiler"];
}

function light(line) {
  const source = document.querySelector(".source");
  source?.querySelector(".lit")?.classList.remove("lit");
  const target = source?.querySelector(`[data-line="${line}"]`);
  if (!target) return;
  target.classList.add("lit");
  source.scrollTop = target.offsetTop - source.clientHeight / 2;
}

function pictureOf(c) {
  const states = c.states.slice(0, MAX_STATES);
  const largest = new Set([...c.occupants].sort((a, b) => b.size - a.size).slice(0, MAX_OCCUPANTS));
  const shown = c.occupants.filter((o) => largest.has(o));
  const stateName = (s) => ({ initial: "start", final: "end" })[s.kind] ?? `:${s.line}`;
  const rowFor = (o, position) => {
    const shares = position > 0 && shown[position - 1].offset === o.offset;
    const show = () => light(o.line);
    const isSmall = o.size < c.size / 20;
    const why = o.detail && o.detail !== o.cause ? `${o.detail} [${o.cause}]` : o.cause;
    return make("tr", { "data-cause": o.cause, tabindex: o.line && !isSmall ? 0 : undefined, onfocus: show,
                        onmouseenter: show, style: `height:${Math.round((260 * o.size) / c.size)}px` },
      make("td", { class: "faint" }, shares ? "shared" : `${o.offset}`),
      make("td", {}, `${o.size}`),
      make("td", { title: `${o.type ?? ""}\n${why}` }, make("code", {}, o.name), " ",
        make("span", { class: "faint" }, !isSmall ? o.type : o.cause !== o.name && o.cause),
        !isSmall && make("div", {}, why),
        (isSmall ? [] : o.members ?? []).map((m) =>
          make("small", {}, `${m.size} B in ${m.path}, ${m.place}${m.sizedBy && `, sized by ${m.sizedBy}`}`))),
      states.map((state, index) => {
        const [use, words] = useOf(o, index);
        return make("td", { class: `cell ${use}`, "aria-label": words, title: `${o.name} at ${stateName(state)}: ${words}` });
      }));
  };
  const key = (use, words) => [make("span", { class: `cell ${use}`, "data-cause": "" }), words];
  const hidden = [[c.occupants.length - shown.length, "smaller object"], [c.states.length - states.length, "later suspension"]];
  return make("div", {}, make("h3", {}, "Frame"),
    make("table", { class: "frame" },
      make("tr", {}, ["offset", "bytes", "what and why", ...states.map(stateName)].map((t) => make("th", { scope: "col" }, t))),
      shown.map(rowFor)),
    make("p", { class: "legend faint" }, key("needed", "needed"), key("held", "held but not needed"), key("kept", "kept by the compiler")),
    hidden.map(([count, noun]) => count > 0 && make("p", { class: "faint" }, `Not drawn: ${counted(count, noun)}.`)));
}

function sourceOf(c) {
  const file = sources.get(c.file);
  const suspensions = new Set(c.states.slice(1, -1).map((state) => state.line));
  const causes = new Map(c.occupants.filter((o) => !OVERHEAD.has(o.cause)).sort((a, b) => a.size - b.size).map((o) => [o.line, o.cause]));
  const lines = [];
  for (let line = c.line; line <= c.endLine && file?.has(`${line}`); ++line) {
    lines.push(make("div", { "data-line": line, "data-cause": causes.get(line), class: suspensions.has(line) ? "suspends" : undefined },
      file.get(`${line}`)));
  }
  return make("div", {}, make("h3", {}, "Source"),
    lines.length ? make("pre", { class: "source", tabindex: 0 }, lines)
                 : make("p", { class: "faint" }, `${c.file} was not at hand when this page was made.`));
}

// A bar is as wide as the bytes that its call adds at the peak, and its callees hang below it.
function icicleOf(node, bytes, parentBytes, elided, path, total) {
  // A plain function that only hands on one task gets no bar.
  for (let hops = 0; path.length > 0 && node.own === 0 && node.calls.length === 1 && hops < MAX_DEPTH; ++hops) {
    node = report.nodes[node.calls[0].callee];
  }
  const own = elided ? 0 : node.own;
  const label = `${node.own === 0 ? "" : `${sizeText(node.own, node)} B `}${elided ? "elided " : ""}${node.label}`;
  const title = `${label}; ${bytes} B with its callees`;
  // Callees that would be too thin to see are left out. So are those of a task that has not started.
  let room = path.includes(node) || path.length >= MAX_DEPTH ? 0 : bytes - own;
  const calls = node.calls.filter((call) => call.bytes >= total / 200 && call.bytes <= room && (room -= call.bytes) >= 0);
  return make("div", { class: "link", style: `width:${(100 * bytes) / parentBytes}%` },
    node.states && path.length ? make("button", { class: "name", title, onclick: () => { choose(node); byId("detail").focus(); } }, label)
                               : make("div", { class: "name", title }, label),
    make("div", {}, calls.map((call) => icicleOf(report.nodes[call.callee], call.bytes, bytes, call.elided, [...path, node], total))));
}

function chainOf(c) {
  return make("div", { class: "chain" }, make("h3", {}, "Chain"),
    c.peak > 0 && icicleOf(c, c.peak, c.peak, false, [], c.peak),
    c.bytesPerLevel > 0 && make("p", { class: "faint" }, `Recursive: each level adds ${c.bytesPerLevel} B.`),
    c.unknown.map((what) => make("p", { class: "faint" }, `Not counted: ${what}`)));
}

function fixOf(fix) {
  const linesOf = (hunk) => [
    make("div", { class: "faint" }, hunk.place),
    ...hunk.removed.map((line) => make("div", { class: "removed" }, `- ${line}`)),
    ...hunk.added.map((line) => make("div", { class: "added" }, `+ ${line}`)),
  ];
  return make("div", { class: "fix" }, make("p", {}, fix.title), make("pre", { tabindex: 0 }, fix.hunks.flatMap(linesOf)));
}

function choose(c) {
  chosen = c;
  history.replaceState(null, "", `#${c.index}`);
  markChosen();
  const figure = (value, words) => make("div", {}, make("b", {}, value), make("small", {}, words));
  byId("detail").replaceChildren(make("div", {},
    make("h2", {}, c.name),
    make("p", { class: "faint" }, `${c.file}:${c.line} \u00b7 ${c.toolchain}`),
    make("div", { class: "figures" },
      figure(`${sizeText(c.size, c)} B`, c.approximate ? "frame, approximate" : "frame"),
      figure(`${sizeText(c.needed, c)} B`, "needed"),
      figure(`${c.peakText} B`, "chain at its peak"),
      figure(`${c.allocations}`, "allocations per call")),
    chainOf(c),
    make("div", { class: "beside" }, pictureOf(c), make("div", {}, sourceOf(c),
      c.fixes.length > 0 && [make("h3", {}, "Fixes"), ...c.fixes.map(fixOf)],
      c.notes.length > 0 && [make("h3", {}, "Notes"), make("ul", {}, c.notes.map((note) => make("li", {}, note)))]))));
  byId("detail").scrollTop = 0;
}

// Start

function showSummary() {
  const toolchains = [...new Set(coroutines.map((c) => c.toolchain))].join(", ");
  byId("summary").textContent = coroutines.length ? `${counted(coroutines.length, "coroutine")} \u00b7 ${toolchains}` : "No coroutines found.";
  const failed = report.skipped.filter((entry) => entry.failed).length;
  const skipped = byId("skipped");
  skipped.hidden = report.skipped.length === 0;
  skipped.classList.toggle("failed", failed > 0);
  skipped.firstChild.textContent = failed ? `Incomplete: ${counted(failed, "unit")} could not be analysed` : `${report.skipped.length} skipped`;
  for (const entry of report.skipped) skipped.lastChild.append(make("li", {}, make("code", {}, entry.name), `: ${entry.reason}`));
}

function chooseFromAddress() {
  const wanted = report.nodes[parseInt(location.hash.slice(1), 10)];
  if (coroutines.length) choose(wanted?.states ? wanted : matches[0] ?? coroutines[0]);
}

for (const column of columns) {
  const sort = () => {
    order = { column, direction: order.column === column ? -order.direction : column.direction };
    refresh();
  };
  column.heading = make("th", { scope: "col" }, make("button", { type: "button", onclick: sort }, column.title));
  byId("table").tHead.firstChild.append(column.heading);
}
byId("search").oninput = refresh;
byId("search").onkeydown = (event) => {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  moveTo(0);
};
rows.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, Enter: 0 }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  moveTo(event.target.sectionRowIndex + step);
  if (event.key === "Enter") byId("detail").focus();
};
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").select();
  byId("search").focus();
};
byId("more").onclick = showMore;
byId("theme").onclick = () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
window.onhashchange = chooseFromAddress;

showSummary();
refresh();
chooseFromAddress();
