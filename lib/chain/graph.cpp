#include "chain/graph.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>

#include "binary/demangle.h"
#include "chain/bound.h"
#include "chain/link.h"
#include "chain/peak.h"

namespace corosize {
namespace {

/// It also ends a cycle of them.
constexpr unsigned kMaxForwarders = 16;

bool consumesListed(const AwaitGraph::Node& node) {
  return node.forwarder && node.forwarder->consumes &&
         llvm::any_of(llvm::zip(node.calls->sites, node.callees), [](const auto& site) {
           const AwaitGraph::Node* callee = skipForwarders(std::get<0>(site), costliest(std::get<1>(site))).callee;
           return callee && callee->coroutine && callee->coroutine->listed;
         });
}

void settleOutside(const AwaitGraph& graph, std::set<std::string> unseen, Calls& calls) {
  for (const std::string& symbol : calls.outside)
    if (graph.starter(symbol)) unseen.insert(symbol);
  calls.outside = {unseen.begin(), unseen.end()};
  for (Run& run : std::exchange(calls.runs, {})) {
    const AwaitGraph::Node* callee = graph.starter(run.callee);
    if (!callee) continue;
    run.beside.running.push_back(calls.sites.size());
    calls.moments.push_back(std::move(run.beside));
    calls.sites.push_back({.callee = run.callee, .name = *callee->name, .location = run.location, .foreign = true});
  }
}

/// Keeps the first few in sorted order, so that the order of the units makes no difference. Returns whether it is new.
bool addUnseen(const std::string& symbol, std::set<std::string>& unseen) {
  if (!unseen.insert(symbol).second) return false;
  if (unseen.size() > kMaxNamed) unseen.erase(std::prev(unseen.end()));
  return unseen.contains(symbol);
}

}  // namespace

std::set<std::string> outsideSymbols(const Calls& calls) {
  std::set<std::string> symbols(calls.outside.begin(), calls.outside.end());
  for (const Run& run : calls.runs) symbols.insert(run.callee);
  return symbols;
}

std::string nameOfOutside(llvm::StringRef symbol) { return nameOfSymbol(symbol.ltrim(kPointerCall).str()); }

AwaitGraph::AwaitGraph(const Report& report) {
  for (const Coroutine& c : report.coroutines)
    nodes_.push_back({&c, &c.name, &c.calls, &c.units, nullptr, nodes_.size()});
  for (const Forwarder& f : report.forwarders) {
    nodes_.push_back({nullptr, &f.name, &f.calls, &f.units, &f, nodes_.size()});
    if (!f.internal) plain_[f.symbol].push_back(&nodes_.back());
  }
  linkCalls(nodes_);
  linkOutside();
  weighNodes(nodes_);
}

void AwaitGraph::linkOutside() {
  llvm::DenseMap<const Node*, std::vector<Node*>> callers;
  std::vector<Node*> work;
  for (Node& node : nodes_) {
    for (const std::string& symbol : outsideSymbols(*node.calls)) {
      if (!plain_.contains(symbol)) addUnseen(symbol, node.unseen);
      for (const Node* callee : plain_.lookup(symbol)) {
        node.outside.push_back(callee);
        callers[callee].push_back(&node);
      }
    }
    node.starts = !node.calls->sites.empty();
    work.push_back(&node);
  }
  while (!work.empty()) {
    const Node* callee = work.back();
    work.pop_back();
    for (Node* caller : callers.lookup(callee)) {
      bool changes = callee->starts && !std::exchange(caller->starts, true);
      for (const std::string& symbol : callee->unseen) changes = addUnseen(symbol, caller->unseen) || changes;
      if (changes) work.push_back(caller);
    }
  }
}

const AwaitGraph::Node* AwaitGraph::starter(llvm::StringRef symbol) const {
  for (const Node* node : plain_.lookup(symbol))
    if (node->starts) return node;
  return nullptr;
}

std::set<std::string> AwaitGraph::outsideCallees() const {
  std::set<std::string> symbols;
  for (const auto [node, reached] : llvm::zip_equal(nodes_, reachable(/*throughAnyOutside=*/true)))
    for (const std::string& symbol : outsideSymbols(*node.calls))
      if (reached && !symbol.starts_with(kPointerCall)) symbols.insert(symbol);
  return symbols;
}

std::vector<bool> AwaitGraph::reachable(bool throughAnyOutside, bool fromConsumers) const {
  std::vector<bool> reached(nodes_.size());
  std::vector<const Node*> work;
  const auto reach = [&](const Node* node) {
    if (!reached[node->index]) work.push_back(node);
    reached[node->index] = true;
  };
  for (const Node& node : nodes_)
    if (node.coroutine ? node.coroutine->listed || node.coroutine->isVendored() : fromConsumers && consumesListed(node))
      reach(&node);
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    if (node->original) reach(node->original);
    for (const std::vector<Node*>& callees : node->callees) llvm::for_each(callees, reach);
    for (const Node* callee : node->outside)
      if (callee->starts || throughAnyOutside) reach(callee);
  }
  return reached;
}

std::vector<bool> AwaitGraph::needed() const { return reachable(/*throughAnyOutside=*/false, /*fromConsumers=*/true); }

std::set<std::string> AwaitGraph::openCallees() const {
  std::set<std::string> names;
  for (const auto [node, reached] : llvm::zip_equal(nodes_, reachable(/*throughAnyOutside=*/false))) {
    if (!reached) continue;
    for (const auto& [site, symbol] : node.missing) names.insert(nameOfMissing(node.calls->sites[site], symbol));
    for (const Call& call : node.calls->sites)
      if (call.dispatch == Dispatch::Open) names.insert(call.name);
  }
  return names;
}

std::string nameOfMissing(const Call& call, const std::string& symbol) {
  return symbol == call.callee ? call.name : llvm::demangle(symbol);
}

Step skipForwarders(const Call& call, const AwaitGraph::Node* callee) {
  Step step{&call, callee, call.kind == CallKind::Elided};
  for (unsigned depth = 0; depth < kMaxForwarders; ++depth) {
    const AwaitGraph::Node* node = step.callee;
    if (!node || node->coroutine || node->callees.size() != 1 || node->callees.front().empty()) break;
    const Call& only = node->calls->sites.front();
    if (only.kind == CallKind::Detached || only.many || only.elements || only.dispatch != Dispatch::Direct ||
        llvm::any_of(node->outside, [](const AwaitGraph::Node* other) { return other->starts; }))
      break;
    step = {&only, costliest(node->callees.front()), step.isElided || only.kind == CallKind::Elided};
  }
  return step;
}

void computeChains(Report& report) {
  const AwaitGraph graph(report);
  for (auto [coroutine, node] : llvm::zip(report.coroutines, graph.nodes())) coroutine.chain = chainOf(node);
}

void dropUnreachable(Report& report) {
  const AwaitGraph graph(report);
  const std::vector<bool> needed = graph.needed();
  std::size_t index = 0;
  forEachFunction(report, [&](auto& function) { settleOutside(graph, graph.nodes()[index++].unseen, function.calls); });
  const std::size_t first = report.coroutines.size();
  const Coroutine* coroutines = report.coroutines.data();
  const Forwarder* forwarders = report.forwarders.data();
  std::erase_if(report.coroutines, [&](const Coroutine& c) { return !needed[&c - coroutines]; });
  // A rule asks whether a function finishes the tasks that it is given.
  std::erase_if(report.forwarders,
                [&](const Forwarder& f) { return !needed[first + (&f - forwarders)] && !f.finishes; });

  std::set<llvm::StringRef> called;
  forEachFunction(report, [&](const auto& function) {
    for (const Call& call : function.calls.sites)
      if (call.dispatch != Dispatch::Direct) called.insert(call.callee);
  });
  std::erase_if(report.overriders, [&](const Overrider& overrider) { return !called.contains(overrider.method); });
}

}  // namespace corosize
