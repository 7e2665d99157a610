#include "render/tree.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include "chain/bound.h"
#include "chain/peak.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

using Node = AwaitGraph::Node;

constexpr std::size_t kMaxDepth = 24;

/// Of a call's candidates, and of a coroutine's plain callers.
constexpr std::size_t kMaxListed = 6;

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
  if (call.kind == CallKind::Detached) return "a root of its own; not counted";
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

class Tree {
 public:
  explicit Tree(const Style& style) : style_(style) {}

  void add(const Node* node, const std::string& name, const std::string& fate, bool worst) {
    const Coroutine* coroutine = node ? node->coroutine : nullptr;
    rows.push_back({{worst ? "*" : " ", Tone::Red},
                    {coroutine ? sizeText(coroutine->size, *coroutine)
                     : node    ? ""
                               : "?"},
                    {node ? chainText(node->chain, false) : ""},
                    {node ? std::to_string(node->chain.allocations) : ""},
                    {name, worst ? Tone::Bold : Tone::Plain},
                    {fate, Tone::Faint}});
  }

  void addCalls(const Node& node, bool onWorstPath, const std::string& indent) {
    shown_.insert(&node);
    for (const Node* callee : node.outside)
      if (callee->starts)
        add(nullptr, indent + "|- " + brief(*callee->name), "unknown: " + word(Code::StartsCoroutine), false);
    for (const auto [index, call] : llvm::enumerate(node.calls->sites)) {
      const Branch branch{indent, index + 1 == node.calls->sites.size(),
                          onWorstPath && llvm::is_contained(node.worst, index) && !node.callees[index].empty()};
      if (call.dispatch == Dispatch::Direct || call.kind == CallKind::Detached)
        addCall(node, call, costliest(node.callees[index]), text(" :{0}", call.location.line), branch);
      else
        addChoice(node, index, branch);
    }
  }

  std::vector<Row> rows{
      {{""}, {"frame", Tone::Faint}, {"peak", Tone::Faint}, {"allocs", Tone::Faint}, {"call", Tone::Faint}}};

 private:
  struct Branch {
    std::string indent;
    bool isLast = false;
    bool isWorst = false;
    bool staysShut = false;

    std::string stem() const { return indent + (isLast ? "`- " : "|- "); }
    std::string inner() const { return indent + (isLast ? "   " : "|  "); }
  };

  std::string brief(const std::string& name) const { return shorten(name, style_.width / 3); }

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
    const std::string name =
        skips ? text("{0} via {1}", brief(*callee->name), shorten(bareName(*direct->name), style_.width / 5))
              : brief(direct ? *direct->name : call.name);
    add(callee, branch.stem() + name + place + (again ? " ..." : ""),
        (place.empty() ? "" : countOf(call)) + fateOf(caller, call, step), branch.isWorst);
    if (opens && !again) addCalls(*callee, branch.isWorst, branch.inner());
  }

  /// Only the largest candidate is opened, and a virtual function's are listed once.
  void addChoice(const Node& caller, unsigned site, const Branch& branch) {
    const Call& call = caller.calls->sites[site];
    const bool again = call.dispatch != Dispatch::Configured && !listed_.insert(call.callee).second;
    const Node* largest = costliest(caller.callees[site]);
    rows.push_back({{branch.isWorst ? "*" : " ", Tone::Red},
                    {},
                    {largest ? chainText(largest->chain, false) : ""},
                    {},
                    {text("{0}{1} :{2}{3}", branch.stem(), brief(call.name), call.location.line, again ? " ..." : "")},
                    {countOf(call) + choiceOf(call), Tone::Faint}});
    if (again) return;
    std::vector<std::string> missing;
    for (const auto& [index, symbol] : llvm::make_range(caller.missing.equal_range(site)))
      missing.push_back(nameOfMissing(call, symbol));
    std::vector<Node*> callees = caller.callees[site];
    llvm::stable_sort(callees, [](const Node* a, const Node* b) { return a->chain.peakBytes > b->chain.peakBytes; });
    const std::size_t count = callees.size() + missing.size();
    for (std::size_t rank = 0; rank < std::min(count, kMaxListed); ++rank) {
      const Branch inner{branch.inner(), rank + 1 == count, branch.isWorst && rank == 0, rank != 0};
      if (rank < callees.size())
        addCall(caller, call, callees[rank], "", inner);
      else
        add(nullptr, inner.stem() + brief(missing[rank - callees.size()]), "unknown: " + word(Code::NotDefined), false);
    }
    if (count > kMaxListed)
      rows.push_back({{}, {}, {}, {}, {text("{0}`- and {1} more", branch.inner(), count - kMaxListed)}});
  }

  const Style& style_;
  llvm::DenseSet<const Node*> shown_;
  llvm::StringSet<> listed_;
};

/// Where the rows are too wide, the reason in the last column moves to a numbered line below them.
std::string layOutWithFootnotes(std::vector<Row> rows, llvm::StringRef alignment, const Style& style,
                                llvm::StringRef indent) {
  const std::string plain = layOut(rows, alignment, {.width = style.width}, indent);
  if (llvm::all_of(llvm::split(plain, '\n'), [&](llvm::StringRef line) { return line.size() <= style.width; }))
    return layOut(rows, alignment, style, indent);
  std::map<std::string, std::size_t> numbers;
  std::string footnotes;
  for (Row& row : rows) {
    const auto [verdict, why] = llvm::StringRef(row.back().words).split(": ");
    if (row.size() != alignment.size() || why.empty()) continue;
    const auto [at, isNew] = numbers.try_emplace(why.str(), numbers.size() + 1);
    if (isNew) footnotes += text("{0}{1}\n", indent, style.paint(Tone::Faint, text("[{0}] {1}", at->second, why)));
    row.back().words = text("{0} [{1}]", verdict, at->second);
  }
  return layOut(rows, alignment, style, indent) + footnotes;
}

std::string printPlainCallers(const AwaitGraph& graph, const Coroutine& coroutine, const Style& style, bool every) {
  std::vector<Row> rows;
  for (const Node& node : graph.nodes()) {
    if (!node.forwarder || !node.forwarder->consumes || node.original) continue;
    for (const auto [call, callees] : llvm::zip(node.calls->sites, node.callees))
      if (const Step step = skipForwarders(call, costliest(callees));
          step.callee && step.callee->coroutine == &coroutine && call.kind != CallKind::Detached)
        rows.push_back({{shorten(*node.name, style.width / 3)},
                        {placeText(call.location), Tone::Cyan},
                        {verdictOf(node, call, step), Tone::Faint}});
  }
  if (rows.empty()) return "";
  const std::size_t more = every ? 0 : rows.size() - std::min(rows.size(), kMaxListed);
  rows.resize(rows.size() - more);
  return text("\n  {0}\n", style.paint(Tone::Bold, "called by plain functions:")) + layOut(rows, "lll", style, "    ") +
         (more == 0 ? "" : text("    and {0} more\n", more));
}

std::string printTree(const Node& root, const Style& style) {
  const Coroutine& coroutine = *root.coroutine;
  if (coroutine.calls.sites.empty() && coroutine.chain.bound == Bound::Complete) return "";
  Tree tree(style);
  tree.add(&root, shorten(coroutine.name, style.width / 3), "", true);
  tree.addCalls(root, true, "");

  const Chain& chain = coroutine.chain;
  std::string lines = text("\n  {0} {1}{2}{3} B alive at once, {4}; * marks the worst path\n",
                           style.paint(Tone::Bold, "chain:"), chain.bound == Bound::Complete ? "" : "at least ",
                           chain.approximate ? "~" : "", chain.peakBytes, counted(chain.allocations, "allocation")) +
                      layOutWithFootnotes(tree.rows, "lrrrll", style, "  ");
  if (chain.bound == Bound::Recursive && !chain.cycle.empty()) {
    std::vector<std::string> names;
    names.reserve(chain.cycle.size());
    for (const std::string& name : chain.cycle) names.push_back(printable(shorten(name, 40)));
    lines += text("  recursive: {0} -> {1}, {2} B per level\n", llvm::join(names, " -> "), names.front(),
                  chain.bytesPerLevel);
  }
  if (!chain.lacks.empty())
    lines += text("  lacks: the definitions of what {0} declares\n", printable(llvm::join(chain.lacks, ", ")));
  for (const Reason& note : chain.notes)
    lines += text("  {0} {1}\n", style.paint(Tone::Bold, "note:"), printable(word(note)));
  return lines;
}

}  // namespace

std::string printChain(const Report& report, const Coroutine& coroutine, const Style& style, bool every) {
  const AwaitGraph graph(report);
  return printTree(graph.nodes()[&coroutine - report.coroutines.data()], style) +
         printPlainCallers(graph, coroutine, style, every);
}

}  // namespace corosize
