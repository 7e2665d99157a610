// Puts the page together, and shows the view that the address names.
import { address, linkTo, watch } from "./address.js";
import { detailView, missingView } from "./detail.js";
import { byId, make } from "./dom.js";
import { startList } from "./list.js";
import { liveView } from "./live.js";
import { overview } from "./overview.js";
import { coroutineWithId, coroutines, report } from "./report.js";
import { startTheme } from "./theme.js";
import { tuningView } from "./tuning.js";
import { counted } from "./words.js";

const VIEWS = [
  { view: "", title: "Overview", draw: overview },
  { view: "tuning", title: "Tuning", draw: tuningView },
  { view: "live", title: "Live", draw: liveView },
];

function showSummary() {
  const toolchains = [...new Set(coroutines.map((c) => c.toolchain))].join(", ");
  byId("summary").textContent = coroutines.length
    ? `${counted(coroutines.length, "coroutine")} \u00b7 ${toolchains}`
    : "No coroutines found.";
  const failed = report.skipped.filter((entry) => entry.kind === "unit");
  byId("failed").hidden = failed.length === 0;
  byId("failed").append(
    make("summary", {}, `Incomplete: ${counted(failed.length, "unit")} could not be analysed`),
    make(
      "ul",
      {},
      failed.map((entry) => make("li", {}, make("code", {}, entry.name), `: ${entry.reason}`)),
    ),
  );
}

/** @type {ReturnType<typeof detailView> | undefined} */
let detail;

function showView() {
  const shown = VIEWS.find(({ view }) => view === address.view) || VIEWS[0];
  const chosen = address.coroutine ? coroutineWithId(address.coroutine) : undefined;
  const holder = byId("view");
  const hadFocus = holder.contains(document.activeElement);
  detail = chosen && detailView(chosen);
  holder.replaceChildren(detail ? detail.element : address.coroutine ? missingView(address.coroutine) : shown.draw());
  holder.scrollTop = 0;
  if (hadFocus) holder.focus({ preventScroll: true });
  detail?.update();
  for (const [at, tab] of [...byId("views").children].entries()) {
    tab.setAttribute("aria-current", `${!address.coroutine && VIEWS[at] === shown}`);
  }
  document.title = `${chosen ? chosen.label : shown.title} \u00b7 Coroutine frames`;
}

startTheme();
showSummary();
byId("views").append(...VIEWS.map(({ view, title }) => linkTo({ view }, {}, title)));
startList();
watch(["view", "coroutine", "directory"], showView);
watch(["at", "object"], () => detail?.update());
