#include "check/records.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <nlohmann/json.hpp>

#include "chain/graph.h"
#include "model/identity.h"
#include "model/json.h"
#include "support/error.h"
#include "support/inputs.h"

namespace corosize {
namespace {

constexpr std::size_t kShortHash = 6;

std::string shortHash(llvm::StringRef words) { return hashContents(words).substr(0, kShortHash); }

void eraseKeys(Json& json, llvm::ArrayRef<const char*> keys) {
  if (json.is_object())
    for (const char* key : keys) json.erase(key);
  if (json.is_structured())
    for (Json& part : json) eraseKeys(part, keys);
}

/// Most edits move lines and change nothing else. Lines matter only where a comment silences some.
std::string summaryOf(Report report) {
  const auto suppresses = [](const Lint& lint) { return !lint.suppressions.empty(); };
  const bool needsLines = llvm::any_of(report.coroutines, suppresses) || llvm::any_of(report.functions, suppresses);
  std::map<std::string, unsigned> namesakes;
  for (const Coroutine& coroutine : report.coroutines) ++namesakes[coroutine.name];
  for (Coroutine& coroutine : report.coroutines) {
    if (namesakes[coroutine.name] == 1 && !mentionsLambda(coroutine.name)) coroutine.digest.clear();
    static_cast<Remedies&>(coroutine) = {};
  }
  Json json = toJson(report, nullptr);
  eraseKeys(json, {"knobs", "promises", "files", "skipped", "states", "held_at", "needed_at", "detail", "unshared",
                   "members", "counted", "counters", "edits", "notes", "message", "suspects"});
  if (!needsLines) eraseKeys(json, {"line", "column", "end_line"});
  return hashContents(json.dump(-1, ' ', false, Json::error_handler_t::replace)).substr(0, 16);
}

std::set<std::string> calleesOf(const Calls& calls) {
  std::set<std::string> symbols = outsideSymbols(calls);
  std::erase_if(symbols, [](const std::string& symbol) { return symbol.starts_with(kPointerCall); });
  for (const Call& call : calls.sites) {
    if (call.kind == CallKind::Detached) continue;
    if (!call.callee.empty()) symbols.insert(call.callee);
    symbols.insert(call.candidates.begin(), call.candidates.end());
    for (const Binding& binding : call.bindings) symbols.insert(binding.function);
  }
  return symbols;
}

}  // namespace

void summarize(std::vector<Report> reports, UnitRecord& record) {
  Report report = merge(std::move(reports));
  std::set<std::string> gives;
  std::set<std::string> needs;
  const AwaitGraph graph(report);
  for (const AwaitGraph::Node& node : graph.nodes()) {
    const std::set<std::string> callees = calleesOf(*node.calls);
    for (const std::string& symbol : callees) needs.insert(shortHash(symbol));
    const bool isInternal = node.coroutine ? node.coroutine->internal : node.forwarder->internal;
    const std::string& symbol = node.coroutine ? node.coroutine->ourSymbol() : node.forwarder->symbol;
    if (node.original) continue;
    const std::string cost = text("{0} {1} {2} {3} {4}", node.coroutine ? node.coroutine->size : 0, node.gaps.size(),
                                  node.chain.peakBytes, node.chain.allocations, llvm::join(callees, " "));
    // A virtual call can reach a function that its unit keeps to itself.
    if (!isInternal || llvm::any_of(report.overriders, [&](const Overrider& o) { return o.symbol == symbol; }))
      gives.insert(shortHash(symbol) + shortHash(cost));
  }
  for (const Overrider& overrider : report.overriders)
    gives.insert(shortHash(overrider.method) + shortHash(overrider.symbol));
  const auto addLenders = [&](const Lint& lint) {
    for (const Hazard& hazard : llvm::concat<const Hazard>(lint.hazards, lint.suspects))
      for (const std::string& symbol : {hazard.callee, hazard.taker})
        if (!symbol.empty()) needs.insert(shortHash(symbol));
  };
  llvm::for_each(report.coroutines, addLenders);
  llvm::for_each(report.functions, addLenders);
  record.gives = llvm::join(gives, " ");
  record.needs = llvm::join(needs, " ");
  record.summary = summaryOf(report);
}

UnitGraph::UnitGraph(const UnitRecords& records) : callees_(records.size()) {
  llvm::StringMap<std::map<llvm::StringRef, std::set<std::size_t>>> givers;  // By function, and by what it costs.
  for (const auto& unit : records) {
    for (const llvm::StringRef given : llvm::split(unit.second.gives, ' '))
      if (!given.empty()) givers[given.take_front(kShortHash)][given].insert(units_.size());
    units_.push_back(&unit);
  }
  // Where a unit has its own copy of an inline function, others that are like it add nothing.
  for (const auto [index, unit] : llvm::enumerate(units_))
    for (const llvm::StringRef needed : llvm::split(unit->second.needs, ' '))
      if (const auto found = givers.find(needed); found != givers.end())
        for (const auto& [cost, units] : found->second)
          if (!units.contains(index)) callees_[index].insert(units.begin(), units.end());
}

std::vector<const UnitRecords::value_type*> UnitGraph::reachedFrom(const std::string& unit) const {
  std::vector<bool> isReached(units_.size());
  const auto first = llvm::partition_point(units_, [&](const auto* other) { return other->first < unit; });
  for (std::vector<std::size_t> work(1, first - units_.begin()); !work.empty();) {
    const std::size_t next = work.back();
    work.pop_back();
    if (!isReached[next]) llvm::append_range(work, callees_[next]);
    isReached[next] = true;
  }
  std::vector<const UnitRecords::value_type*> reached;
  for (const auto [index, other] : llvm::enumerate(units_))
    if (isReached[index]) reached.push_back(other);
  return reached;
}

}  // namespace corosize
