#include "render/tree.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include "chain/bound.h"
#include "chain/peak.h"
#include "render/columns.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

using Node = AwaitGraph::Node;

constexpr std::size_t kMaxDepth = 24;
constexpr std::size_t kMaxNameBytes = 60;

/// Of a call's candidates, and of a coroutine's plain callers.
constexpr std::size_t kMaxListed = 6;

/// Without --full: of plain callers and of what is unknown; of the calls that are alive together; and of rows.
constexpr std::size_t kMaxBrief = 3;
constexpr std::size_t kMaxSiblings = 4;
constexpr std::size_t kMaxPathRows = 16;

constexpr std::size_t kMaxUnknown = 1000;

/// `first` is the call as it is written, and `last` where it leads.
std::string verdictOf(const Node& caller, const Call& first, const Step& last) {
  if (last.isElided)
    return first.kind == CallKind::Elided && caller.coroutine ? "elided into its parent's frame"
                                                              : "elided onto the stack";
  if (!last.callee->coroutine->allocates) return "never suspends, so not allocated";
  // What stands in the way is where the task is consumed, not where a plain function returns it.
  const bool consumes = !first.reason.empty() && last.call->reason.code() == Code::TaskIsReturned;
  const Reason& why =
      consumes || last.call->reason.empty() || last.call->kind == CallKind::Unknown ? first.reason : last.call->reason;
  return why.empty() ? "allocated" : "allocated: " + word(why);
}

std::string fateOf(const Node& caller, const Call& call, const Step& step) {
  if (call.kind == CallKind::Detached) return "a separate task; not counted";
  if (call.kind == CallKind::PassedIn) return "counted by the caller, which makes it";
  if (!step.callee) return "unknown: " + word(call.kind == CallKind::Unknown ? call.reason : Code::NotDefined);
  if (step.callee->coroutine) return verdictOf(caller, call, step);
  return step.callee->starts ? "a plain function" : "no frame: it starts no coroutine";
}

std::string choiceOf(const Call& call) {
  if (call.dispatch == Dispatch::Configured) return "configured: the largest of the callees named";
  const std::string largest = call.candidates.empty()
                                  ? "virtual: no overrider is in sight"
                                  : "virtual: the largest of " + counted(call.candidates.size(), "overrider");
  return largest + (call.dispatch == Dispatch::Open ? "; others may exist" : "");
}

std::string countOf(const Call& call) {
  return call.many ? "many at once; " : call.elements ? text("{0} at once; ", *call.elements) : "";
}

/// A function's name between other words, which gets what they leave of the column.
Cell callCell(const std::string& before, const std::string& name, const std::string& after, Tone tone = Tone::Plain) {
  const auto within = [=](std::size_t width) {
    return before + shorten(name, width - std::min(width, before.size() + after.size())) + after;
  };
  return {within(kMaxNameBytes), tone, within};
}

Row rowOf(const Node* node, Cell call, const std::string& fate, bool marked) {
  const Coroutine* coroutine = node ? node->coroutine : nullptr;
  return {{marked ? "*" : "", Tone::Red},
          {coroutine ? sizeText(coroutine->size, *coroutine)
           : node    ? ""
                     : "?"},
          {node ? chainText(node->chain, false) : ""},
          {node ? std::to_string(node->chain.allocations) : ""},
          std::move(call),
          {fate, Tone::Faint}};
}

Row headingOf(const char* title) {
  return {{""}, {"frame", Tone::Faint}, {"peak", Tone::Faint}, {"allocs", Tone::Faint}, {title, Tone::Faint}};
}

std::string viaText(const Node* plain) { return plain ? " via " + shorten(*plain->name, 0) : ""; }

/// The frames that are alive at the peak.
class WorstPath {
 public:
  explicit WorstPath(const Node& root) {
    rows.push_back(rowOf(&root, callCell("", *root.name, ""), "", false));
    descend(root, "", 0);
  }

  std::vector<Row> rows{headingOf("worst path")};
  bool omits = false;

 private:
  void descend(const Node& node, const std::string& indent, std::size_t depth) {
    shown_.insert(&node);
    const Links links = linksOf(node);
    std::size_t lines = 0;
    for (const auto [index, link] : llvm::enumerate(links.worst)) {
      if (index == kMaxSiblings || rows.size() > kMaxPathRows) {
        Bytes bytes = 0;
        for (const Link& rest : llvm::drop_begin(links.worst, index)) bytes += rest.bytes;
        rows.push_back(
            {{},
             {},
             {std::to_string(bytes)},
             {},
             {indent + (index == 0 ? "`- and deeper frames" : text("`- and {0} more", links.worst.size() - index))}});
        omits = true;
        return;
      }
      const Node& callee = *link.step.callee;
      const bool isLast = index + 1 == links.worst.size();
      const bool again = link.runs && (!link.isWhole() || shown_.contains(&callee)) && !callee.worst.empty();
      const std::string after = whereText(link) + (again ? " ..." : "");
      rows.push_back(rowOf(&callee, callCell(indent + (isLast ? "`- " : "|- "), *callee.name, after),
                           describeLink(node, link), false));
      if (!link.isWhole()) {
        rows.back()[2].words = std::to_string(link.peak);
        rows.back()[3].words.clear();
      }
      lines += link.lines.size();
      // A long path would leave its names no room if it went on moving right.
      if (link.runs && !again) descend(callee, indent + (!isLast ? "| " : depth < 6 ? " " : ""), depth + 1);
    }
    omits = omits || !links.others.empty() || lines < node.calls->sites.size();
  }

  llvm::DenseSet<const Node*> shown_;
};

/// Every call.
class Tree {
 public:
  Tree(const Node& root, const Style& style) : maxIndent_(std::min(3 * kMaxDepth, style.width / 3)) {
    add(&root, "", *root.name, "", "", true);
    addCalls(root, true, "");
  }

  std::vector<Row> rows{headingOf("call")};

 private:
  void add(const Node* node, const std::string& stem, const std::string& name, const std::string& after,
           const std::string& fate, bool worst) {
    rows.push_back(rowOf(node, callCell(fitted(stem), name, after, worst ? Tone::Bold : Tone::Plain), fate, worst));
  }

  /// A deep row gives its depth as a number.
  std::string fitted(const std::string& stem) const {
    if (stem.size() <= maxIndent_) return stem;
    const std::string depth = text("({0})", stem.size() / 3);
    return depth + stem.substr(stem.size() - maxIndent_ + depth.size());
  }

  void addCalls(const Node& node, bool onWorstPath, const std::string& indent) {
    shown_.insert(&node);
    for (const Node* callee : node.outside)
      if (callee->starts)
        add(nullptr, indent + "|- ", *callee->name, "", "unknown: " + word(Code::StartsCoroutine), false);
    for (const auto [index, call] : llvm::enumerate(node.calls->sites)) {
      const Branch branch{indent, index + 1 == node.calls->sites.size(),
                          onWorstPath && llvm::is_contained(node.worst, index) && !node.callees[index].empty()};
      if (call.dispatch == Dispatch::Direct || call.kind == CallKind::Detached)
        addCall(node, call, costliest(node.callees[index]), text(" :{0}", call.location.line), branch);
      else
        addChoice(node, index, branch);
    }
  }

  struct Branch {
    std::string indent;
    bool isLast = false;
    bool isWorst = false;
    bool staysShut = false;

    std::string stem() const { return indent + (isLast ? "`- " : "|- "); }
    std::string inner() const { return indent + (isLast ? "   " : "|  "); }
  };

  /// Plain functions that only hand one task on get no rows of their own.
  void addCall(const Node& caller, const Call& call, const Node* direct, const std::string& place,
               const Branch& branch) {
    const Step step = skipForwarders(call, direct);
    const Node* callee = step.callee;
    const bool hasMore =
        callee && (callee->coroutine || callee->chain.peakBytes != 0 || chainOf(*callee).bound != Bound::Complete);
    const bool opens = hasMore && call.kind != CallKind::Detached && callee->starts;
    const bool again = opens && (branch.staysShut || shown_.contains(callee) || branch.indent.size() >= 3 * kMaxDepth);
    const bool skips = callee != direct && callee->coroutine;
    add(callee, branch.stem(),
        skips    ? *callee->name
        : direct ? *direct->name
                 : call.name,
        viaText(skips ? direct : nullptr) + place + (again ? " ..." : ""),
        (place.empty() ? "" : countOf(call)) + fateOf(caller, call, step), branch.isWorst);
    if (opens && !again) addCalls(*callee, branch.isWorst, branch.inner());
  }

  /// Only the largest candidate is opened, and a virtual function's are listed once.
  void addChoice(const Node& caller, unsigned site, const Branch& branch) {
    const Call& call = caller.calls->sites[site];
    const bool again = call.dispatch != Dispatch::Configured && !listed_.insert(call.callee).second;
    const Node* largest = caller.weighed[site];
    rows.push_back(
        {{branch.isWorst ? "*" : "", Tone::Red},
         {},
         {largest ? chainText(largest->chain, false) : ""},
         {},
         callCell(fitted(branch.stem()), call.name, text(" :{0}{1}", call.location.line, again ? " ..." : "")),
         {countOf(call) + choiceOf(call), Tone::Faint}});
    if (again) return;
    std::vector<std::string> missing;
    for (const auto& [index, symbol] : llvm::make_range(caller.missing.equal_range(site)))
      missing.push_back(nameOfMissing(call, symbol));
    std::vector<Node*> callees = caller.callees[site];
    llvm::stable_sort(callees, [&](const Node* a, const Node* b) {
      return std::pair(a == largest, a->chain.peakBytes) > std::pair(b == largest, b->chain.peakBytes);
    });
    const std::size_t count = callees.size() + missing.size();
    for (std::size_t rank = 0; rank < std::min(count, kMaxListed); ++rank) {
      const Branch inner{branch.inner(), rank + 1 == count, branch.isWorst && rank == 0, rank != 0};
      if (rank < callees.size())
        addCall(caller, call, callees[rank], "", inner);
      else
        add(nullptr, inner.stem(), missing[rank - callees.size()], "", "unknown: " + word(Code::NotDefined), false);
    }
    if (count > kMaxListed)
      rows.push_back({{}, {}, {}, {}, {text("{0}and {1} more", fitted(branch.inner() + "`- "), count - kMaxListed)}});
  }

  std::size_t maxIndent_;
  llvm::DenseSet<const Node*> shown_;
  llvm::StringSet<> listed_;
};

/// The last two columns are a call and a remark on it. Where those do not fit side by side, each remark is a numbered
/// line below the rows.
std::string layOutWithFootnotes(std::vector<Row> rows, llvm::StringRef alignment, const Style& style,
                                llvm::StringRef indent) {
  if (fitsAsItIs(rows, alignment, style, indent)) return layOut(rows, alignment, style, indent);
  std::map<std::string, std::size_t> numbers;
  std::string footnotes;
  for (Row& row : rows) {
    if (row.size() != alignment.size() || row.back().words.empty()) continue;
    const auto [at, isNew] = numbers.try_emplace(row.back().words, numbers.size() + 1);
    const std::string mark = text("[{0}]", at->second);
    if (isNew)
      footnotes +=
          paragraph({{text("{0} {1}", mark, at->first), Tone::Faint}}, style, {indent.size(), indent.size() + 4});
    row.back().words = mark;
  }
  return layOut(rows, alignment.drop_back(2).str() + "1l", style, indent) + footnotes;
}

std::string printPlainCallers(const AwaitGraph& graph, const Coroutine& coroutine, const Style& style, bool every) {
  std::vector<Row> rows;
  for (const Node& node : graph.nodes()) {
    if (!node.forwarder || !node.forwarder->consumes || node.original) continue;
    for (const auto [call, callees] : llvm::zip(node.calls->sites, node.callees))
      if (const Step step = skipForwarders(call, costliest(callees));
          step.callee && step.callee->coroutine == &coroutine && call.kind != CallKind::Detached)
        rows.push_back({callCell("", *node.name, "  " + shortPlace(call.location, style.width / 3)),
                        {verdictOf(node, call, step), Tone::Faint}});
  }
  if (rows.empty()) return "";
  const std::size_t more = every ? 0 : rows.size() - std::min(rows.size(), kMaxBrief);
  rows.resize(rows.size() - more);
  if (more != 0) rows.push_back({{text("and {0} more", more)}});
  return text("\n  {0}\n", style.paint(Tone::Bold, "called by plain functions:")) + layOut(rows, "11", style, "    ");
}

std::string printUnknowns(const Node& root, const Style& style, bool every) {
  const std::vector<Reason> unknown = unknownsOf(root, kMaxUnknown + 1);
  const std::size_t shown = std::min(unknown.size(), every ? kMaxUnknown : kMaxBrief);
  std::string lines;
  for (const Reason& gap : llvm::ArrayRef(unknown).take_front(shown))
    lines += paragraph({{"not counted: ", Tone::Bold}, {describeUnknown(gap)}}, style);
  if (shown == unknown.size()) return lines;
  return lines + paragraph({{"not counted: ", Tone::Bold},
                            {unknown.size() > kMaxUnknown ? "many more" : text("{0} more", unknown.size() - shown)},
                            {every ? "" : "; --full lists them", Tone::Faint}},
                           style);
}

std::string printTree(const Node& root, const Style& style, bool every) {
  const Coroutine& coroutine = *root.coroutine;
  const Chain& chain = coroutine.chain;
  if (coroutine.calls.sites.empty() && chain.bound == Bound::Complete) return "";
  const WorstPath path(root);
  std::string lines =
      "\n" + paragraph({{"chain: ", Tone::Bold},
                        {text("{0}{1}{2} B alive at once, {3}", chain.bound == Bound::Complete ? "" : "at least ",
                              chain.approximate ? "~" : "", chain.peakBytes, counted(chain.allocations, "allocation"))},
                        {every        ? "; * marks the worst path"
                         : path.omits ? "; --full shows every call"
                                      : "",
                         Tone::Faint}},
                       style);
  if (every || path.rows.size() > 2)
    lines += layOutWithFootnotes(every ? Tree(root, style).rows : path.rows, "lrrrll", style, "  ");
  if (const std::string recursion = describeRecursion(chain); !recursion.empty())
    lines += paragraph({{"recursive: ", Tone::Bold}, {recursion}}, style);
  lines += printUnknowns(root, style, every);
  if (!chain.lacks.empty())
    lines += paragraph(
        {{"lacks: ", Tone::Bold}, {text("the definitions of what {0} declares", llvm::join(chain.lacks, ", "))}},
        style);
  for (const Reason& note : chain.notes) lines += paragraph({{"note: ", Tone::Bold}, {word(note)}}, style);
  return lines;
}

}  // namespace

std::string describeLink(const Node& caller, const Link& link) {
  const Call& call = *link.written;
  if (call.kind == CallKind::Detached && link.bytes == 0) return fateOf(caller, call, link.step);
  return text("{0}{1}{2}", link.runs ? "" : "not yet started; ",
              call.dispatch == Dispatch::Direct ? "" : choiceOf(call) + "; ", verdictOf(caller, call, link.step));
}

std::string whereText(const Link& link) {
  const std::vector<unsigned>& lines = link.lines;
  return text("{0} :{1}{2}{3}", viaText(link.via), lines.front(),
              lines.size() == 1   ? ""
              : lines.size() == 2 ? text(", :{0}", lines.back())
                                  : text(" and {0} more", lines.size() - 1),
              link.written->many ? ", many at once"
              : link.alive > 1   ? text(", {0} at once", link.alive)
                                 : "");
}

std::string describeUnknown(Reason unknown) {
  if (unknown.empty()) return "";
  if (Clause& first = unknown.clauses.front(); first.code == Code::Callee && !first.facts.empty())
    first.facts.front() = shorten(first.facts.front(), kMaxNameBytes);
  return word(unknown);
}

std::string describeRecursion(const Chain& chain) {
  if (chain.bound != Bound::Recursive || chain.cycle.empty()) return "";
  const auto names = llvm::map_to_vector(chain.cycle, [](const std::string& name) { return shorten(name, 40); });
  return text("{0} -> {1}, {2} B per level", llvm::join(names, " -> "), names.front(), chain.bytesPerLevel);
}

std::string printChain(const Report& report, const Coroutine& coroutine, const Style& style, bool every) {
  const AwaitGraph graph(report);
  return printTree(graph.nodes()[&coroutine - report.coroutines.data()], style, every) +
         printPlainCallers(graph, coroutine, style, every);
}

}  // namespace corosize
