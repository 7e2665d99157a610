#include "check/hazards.h"

#include <llvm/ADT/STLExtras.h>

#include "check/rule.h"
#include "support/error.h"
#include "worker/lint/source_rule.h"

namespace corosize {
namespace {

bool matches(llvm::ArrayRef<const Pattern*> patterns, const std::string& name) {
  return !name.empty() && llvm::any_of(patterns, [&](const Pattern* pattern) { return pattern->matchesName(name); });
}

}  // namespace

HazardJudge::HazardJudge(const Report& report) {
  for (const Coroutine& coroutine : report.coroutines) bySymbol_[coroutine.ourSymbol()].push_back(&coroutine);
  for (const Coroutine& coroutine : report.coroutines) {
    const auto savesFrame = [&](const Hazard& hazard) {
      const Coroutine* callee = calleeOf(hazard, coroutine.units);
      return hazard.savesFrame && (hazard.callee.empty() || (callee && callee->lazy));
    };
    if (llvm::none_of(coroutine.suspects, savesFrame)) needed_.insert(coroutine.location);
  }
  for (const Forwarder& function : report.forwarders)
    if (function.finishes) finishers_.insert(function.symbol);
  const auto addLetGo = [&](const auto& caller) {
    for (const Hazard& hazard : caller.suspects)
      if (hazard.letsGo && !hazard.notes.empty() && !finishers_.contains(hazard.taker))
        letGo_.try_emplace(calleeOf(hazard, caller.units), hazard.notes.front());
  };
  llvm::for_each(report.coroutines, addLetGo);
  llvm::for_each(report.functions, addLetGo);
  for (const PlainFunction& function : report.functions) lenders_[function.symbol] = &function;
}

/// That of the caller's own unit, or else the only one that another defines.
const Coroutine* HazardJudge::calleeOf(const Hazard& hazard, llvm::ArrayRef<std::string> units) const {
  std::vector<const Coroutine*> all = bySymbol_.lookup(hazard.callee);
  for (const Coroutine* callee : all)
    if (llvm::any_of(callee->units, [&](const std::string& unit) { return llvm::is_contained(units, unit); }))
      return callee;
  std::erase_if(all, [](const Coroutine* callee) { return callee->internal; });
  return !all.empty() && llvm::all_of(all, [&](const Coroutine* c) { return c->location == all[0]->location; })
             ? all[0]
             : nullptr;
}

bool HazardJudge::addLateUse(const Hazard& loan, llvm::ArrayRef<std::string> units, std::vector<Note>& notes,
                             unsigned depth) const {
  constexpr unsigned kMaxDepth = 6;
  // A coroutine's await starts a lazy child at once.
  const auto addFrom = [&](const auto* callee, bool isStarted) {
    return callee && depth < kMaxDepth &&
           llvm::any_of(
               callee->lateUses,
               [&](const LateUse& use) {
                 if (use.parameter != loan.lent || (use.isAtStart && loan.startsAtOnce)) return false;
                 std::vector<Note> more{use.suspension};
                 if (use.callee.empty())
                   more.push_back(use.use);
                 else if (!addLateUse({.callee = use.callee, .lent = use.lent, .startsAtOnce = isStarted},
                                      callee->units, more, depth + 1))
                   return false;
                 llvm::append_range(notes, more);
                 return true;
               });
  };
  return addFrom(calleeOf(loan, units), true) || addFrom(lenders_.lookup(loan.callee), loan.startsAtOnce);
}

template <class Function>
std::vector<Finding> HazardJudge::judge(const Function& function, const Limits& limits) const {
  const auto neverSuspends = [&](const Awaited& awaited) {
    return matches(limits.neverSuspends, awaited.type) || matches(limits.neverSuspends, awaited.function);
  };
  std::vector<Finding> findings;
  std::set<std::pair<std::string, Location>> seen;  // One place has a hazard for each way that it can go wrong.
  for (const Hazard& hazard : llvm::concat<const Hazard>(function.hazards, function.suspects)) {
    if (hazard.letsGo || !limits.reports(hazard.rule, hazard.location) || finishers_.contains(hazard.taker) ||
        (hazard.savesFrame && needed_.contains(function.location)) || !llvm::all_of(hazard.awaits, neverSuspends) ||
        (hazard.crosses && neverSuspends(*hazard.crosses)) ||
        (!hazard.heldType.empty() && !matches(limits.notAcrossAwait, hazard.heldType)))
      continue;
    Finding finding = findingFor(function, hazard.message);
    finding.rule = hazard.rule;
    finding.location = hazard.location;
    finding.notes = hazard.notes;
    if (hazard.lent) {
      if (!addLateUse(hazard, function.units, finding.notes, 0)) continue;
    } else if (!hazard.callee.empty()) {
      if (const Coroutine* callee = calleeOf(hazard, function.units); !callee || !callee->lazy) continue;
    }
    if constexpr (std::is_same_v<Function, Coroutine>) {
      if (hazard.ifLetGo && !letGo_.contains(&function)) continue;
      if (hazard.ifLetGo) finding.notes.push_back(letGo_.at(&function));
    }
    if (!seen.emplace(hazard.rule, hazard.location).second) continue;
    for (const Awaited& awaited : hazard.awaits)
      finding.notes.push_back({{},
                               text("the configuration says that {0} never suspends",
                                    quotedName(awaited.function.empty() ? awaited.type : awaited.function))});
    if constexpr (std::is_same_v<Function, Coroutine>)
      if (hazard.savesFrame)
        finding.message += ", which saves an allocation and a frame of " + describeSize(function.size, function);
    if (!hazard.fix.edits.empty()) finding.fixes.push_back(hazard.fix);
    findings.push_back(std::move(finding));
  }
  return findings;
}

template std::vector<Finding> HazardJudge::judge(const Coroutine&, const Limits&) const;
template std::vector<Finding> HazardJudge::judge(const PlainFunction&, const Limits&) const;

bool isSourceRule(llvm::StringRef id) {
  return llvm::any_of(sourceRules(), [&](const SourceRule* rule) { return rule->text.id == id; });
}

}  // namespace corosize
