#include "chain/assume.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "chain/graph.h"
#include "support/error.h"

namespace corosize {
namespace {

bool isThroughPointer(const Call& call) { return call.callee.empty() && call.reason.code() == Code::ThroughPointer; }
bool isVirtual(const Call& call) { return !call.callee.empty() && call.dispatch != Dispatch::Direct; }

class Configurer {
 public:
  explicit Configurer(Report& report) : report_(report) {
    for (const Coroutine& coroutine : report.coroutines) names_.emplace(coroutine.ourSymbol(), coroutine.name);
    for (const Forwarder& forwarder : report.forwarders) names_.emplace(forwarder.symbol, forwarder.name);
  }

  /// Those calls whose callee the source does not settle.
  std::vector<Call*> callsMeantBy(const Pattern& key) const {
    const auto [file, number] = key.spelling().rsplit(':');
    unsigned line = 0;
    const bool isPlace = !number.getAsInteger(10, line);
    std::vector<Call*> calls;
    forEachFunction(report_, [&](auto& function) {
      for (Call& call : function.calls.sites) {
        if (call.kind == CallKind::Detached || call.kind == CallKind::Elided) continue;
        const bool isOpen = isVirtual(call) || (!call.callee.empty() && !names_.contains(call.callee));
        const bool isStored =
            call.awaited && llvm::is_contained({Code::MadeElsewhere, Code::TaskIsMember}, call.reason.code());
        if (isPlace
                ? (isOpen || isStored || isThroughPointer(call)) && call.location.line == line &&
                      llvm::StringRef("/" + call.location.file).ends_with("/" + file.str())
                : (isOpen && key.matchesName(call.name)) || (isThroughPointer(call) && key.matchesName(function.name)))
          calls.push_back(&call);
      }
    });
    return calls;
  }

  /// Takes it that these plain functions, or the pointers that they call, start nothing. Returns whether any is run.
  bool clear(const Pattern& key) {
    std::map<std::string, bool> matches;
    const auto isCleared = [&](const std::string& symbol) {
      const auto [at, isNew] = matches.try_emplace(symbol);
      return isNew ? at->second = !names_.contains(symbol) && key.matchesName(nameOfOutside(symbol)) : at->second;
    };
    std::size_t count = 0;
    forEachFunction(report_, [&](auto& function) {
      count += std::erase_if(function.calls.outside, isCleared);
      count += std::erase_if(function.calls.runs, [&](const Run& run) { return isCleared(run.callee); });
    });
    return count != 0;
  }

  std::vector<std::string> symbolsOf(const Pattern& name) const {
    std::vector<std::string> symbols;
    for (const auto& [symbol, function] : names_)
      if (name.matchesName(function)) symbols.push_back(symbol);
    return symbols;
  }

 private:
  Report& report_;
  std::map<std::string, std::string> names_;  ///< By symbol.
};

void applyRules(llvm::ArrayRef<CallRule> rules, bool hasEveryUnit, Report& report, std::vector<std::string>& warnings) {
  Configurer configurer(report);
  std::map<Call*, std::set<std::string>> candidates;
  for (const CallRule& rule : rules) {
    const std::vector<Call*> calls = configurer.callsMeantBy(rule.site);
    const bool clears = rule.callees.empty() && configurer.clear(rule.site);
    if (calls.empty() && !clears && hasEveryUnit)
      warnings.push_back(text("calls: '{0}' matches no call whose callee is unknown", rule.site.spelling()));
    if (calls.empty()) continue;
    std::set<std::string> symbols;
    for (const Pattern& callee : rule.callees) {
      std::vector<std::string> found = configurer.symbolsOf(callee);
      if (found.empty() && hasEveryUnit)
        warnings.push_back(text("calls: '{0}' matches no analysed function that returns a task", callee.spelling()));
      // As a symbol that no unit defines, it keeps the chain a lower bound.
      if (found.empty()) found = {callee.spelling().str()};
      symbols.insert(found.begin(), found.end());
    }
    for (Call* call : calls) candidates[call].insert(symbols.begin(), symbols.end());
  }
  for (const auto& [call, symbols] : candidates) {
    call->kind = CallKind::Allocated;
    call->dispatch = Dispatch::Configured;
    call->candidates = {symbols.begin(), symbols.end()};
  }
}

}  // namespace

std::vector<std::string> assume(const Assumptions& assumptions, bool hasEveryUnit, Report& report) {
  std::vector<std::string> warnings;
  if (!assumptions.calls.empty()) applyRules(assumptions.calls, hasEveryUnit, report, warnings);
  if (!assumptions.wholeProgram) return warnings;
  bool staysOpen = false;
  forEachFunction(report, [&](auto& function) {
    for (Call& call : function.calls.sites) {
      if (call.dispatch == Dispatch::Open && hasEveryUnit) call.dispatch = Dispatch::Closed;
      staysOpen = staysOpen || call.dispatch == Dispatch::Open;
    }
  });
  if (staysOpen) warnings.emplace_back("not every unit was analysed, so virtual calls may have other overriders");
  return warnings;
}

}  // namespace corosize
