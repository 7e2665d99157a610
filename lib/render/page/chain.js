// The frames that are alive at a chain's peak, each below its caller, with a bar for its share of the bytes.
import { mentionOf } from "./address.js";
import { colourKey, faint, make, pane, prose } from "./dom.js";
import { nodeAt } from "./report.js";
import { bytesText, counted } from "./words.js";

const MAX_LINKS = 60;
const MAX_INDENT = 8;

/** @type {Record<string, string>} */
const LINK_KINDS = { root: "this frame", allocated: "allocated", elided: "inside its caller", idle: "not yet started" };

/**
 * A remark that the rows have made already is left to the tooltip.
 * @type {(node: ChainNode, call: Call | undefined, depth: number, bar: Child, said: Set<string>) => HTMLElement}
 */
function linkRow(node, call, depth, bar, said) {
  const isNew = call && !said.has(call.remark);
  if (call) said.add(call.remark);
  const words = call
    ? [mentionOf(node), make("span", { class: "faint" }, call.place), isNew && make("small", {}, prose(call.remark))]
    : make("span", { class: "name" }, node.label);
  return make(
    "li",
    { style: `--depth:${Math.min(depth, MAX_INDENT)}`, title: call?.remark },
    make("span", { class: "number" }, bytesText(node.size, node)),
    make("span", { class: "track" }, bar),
    make("div", {}, words),
  );
}

/** @param {Coroutine} c */
function worstPathOf(c) {
  /** @type {HTMLElement[]} */
  const rows = [];
  const [kinds, said] = [new Set(), new Set()];
  const share = (/** @type {number} */ bytes) => `${(100 * Math.max(0, Math.min(bytes, c.peak))) / c.peak}%`;
  /** @type {(node: ChainNode, call: Call | undefined, start: number, path: ChainNode[]) => void} */
  function add(node, call, start, path) {
    if (rows.length > MAX_LINKS) return;
    const kind = !call ? "root" : call.elided ? "elided" : call.runs ? "allocated" : "idle";
    const own = node.allocates ? node.size * (call?.alive ?? 1) : 0;
    const left = kind === "elided" ? start - own : start;
    const bar = c.peak > 0 && make("i", { "data-link": kind, style: `left:${share(left)};width:${share(own)}` });
    kinds.add(kind);
    rows.push(linkRow(node, call, path.length, bar, said));
    if (call?.whole === false || path.includes(node)) return;
    let end = left + own;
    for (const next of node.worst) {
      add(nodeAt(next.callee), next, end, [...path, node]);
      end += next.bytes;
    }
  }
  add(nodeAt(c.node), undefined, 0, []);
  return { rows: rows.slice(0, MAX_LINKS), kinds, said, isCut: rows.length > MAX_LINKS };
}

/**
 * Why a chain is nothing, or no more than its frame.
 * @param {Coroutine} c
 */
function whySmall(c) {
  const node = nodeAt(c.node);
  if (!node.allocates) return "Once optimised it never suspends, so its own frame is not allocated and counts as 0 B.";
  return (
    node.worst.length === 0 && c.others.length === 0 && c.unknown.length === 0 && "It keeps no other coroutine alive."
  );
}

/**
 * Closed at first, since a real chain has a hundred.
 * @param {Coroutine} c
 */
function uncountedOf(c) {
  return make(
    "details",
    { class: "unknown" },
    make("summary", {}, `Not counted: ${c.moreUnknown ? "more than " : ""}${counted(c.unknown.length, "call")}`),
    make(
      "ul",
      {},
      c.unknown.map((what) => make("li", {}, prose(what))),
    ),
    c.moreUnknown && faint("corosize explain --full lists more of them."),
  );
}

/** @param {Coroutine} c */
export function chainPane(c) {
  const { rows, kinds, said, isCut } = worstPathOf(c);
  const small = whySmall(c);
  const key = colourKey([...kinds].map((kind) => [{ "data-link": kind }, LINK_KINDS[kind]]));
  const peakOf = (/** @type {Call} */ call) => make("span", { class: "faint" }, `${nodeAt(call.callee).peakText} B`);
  return pane(
    "chain",
    [make("h3", {}, "Chain at its peak"), key],
    small && make("p", {}, small),
    make("ol", { class: "links worst" }, rows),
    isCut && faint(`Only the first ${MAX_LINKS} frames are drawn.`),
    c.others.length > 0 && [
      make("h4", {}, "Other calls, each with its frame and its chain"),
      make(
        "ul",
        { class: "links others" },
        c.others.map((call) => linkRow(nodeAt(call.callee), call, 0, peakOf(call), said)),
      ),
    ],
    c.chainNotes.map((note) => make("p", {}, prose(note))),
    c.unknown.length > 0 && uncountedOf(c),
  );
}
