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
}

/// That of the caller's own unit, or else the only one that another defines.
const Coroutine* HazardJudge::calleeOf(const Hazard& hazard, const Coroutine& caller) const {
  std::vector<const Coroutine*> all = bySymbol_.lookup(hazard.callee);
  for (const Coroutine* callee : all)
    if (llvm::any_of(callee->units, [&](const std::string& unit) { return llvm::is_contained(caller.units, unit); }))
      return callee;
  std::erase_if(all, [](const Coroutine* callee) { return callee->internal; });
  return !all.empty() && llvm::all_of(all, [&](const Coroutine* c) { return c->location == all[0]->location; })
             ? all[0]
             : nullptr;
}

std::vector<Finding> HazardJudge::judge(const Coroutine& coroutine, const Limits& limits) const {
  const auto neverSuspends = [&](const Awaited& awaited) {
    return matches(limits.neverSuspends, awaited.type) || matches(limits.neverSuspends, awaited.function);
  };
  std::vector<Finding> findings;
  std::set<std::pair<std::string, Location>> seen;  // One place has a hazard for each way that it can go wrong.
  for (const Hazard& hazard : llvm::concat<const Hazard>(coroutine.hazards, coroutine.suspects)) {
    if (limits.disabled.contains(hazard.rule) || !llvm::all_of(hazard.awaits, neverSuspends) ||
        (hazard.crosses && neverSuspends(*hazard.crosses)) ||
        (!hazard.heldType.empty() && !matches(limits.notAcrossAwait, hazard.heldType)))
      continue;
    Finding finding = findingFor(coroutine, hazard.message);
    finding.rule = hazard.rule;
    finding.location = hazard.location;
    finding.notes = hazard.notes;
    if (!hazard.callee.empty()) {
      const Coroutine* callee = calleeOf(hazard, coroutine);
      if (!callee || (!hazard.lent && !callee->lazy)) continue;
      const auto use =
          llvm::find_if(callee->lateUses, [&](const LateUse& late) { return late.parameter == hazard.lent; });
      if (hazard.lent && use == callee->lateUses.end()) continue;
      if (hazard.lent) llvm::append_values(finding.notes, use->suspension, use->use);
    }
    if (!seen.emplace(hazard.rule, hazard.location).second) continue;
    for (const Awaited& awaited : hazard.awaits)
      finding.notes.push_back({{},
                               text("the configuration says that {0} never suspends",
                                    quotedName(awaited.function.empty() ? awaited.type : awaited.function))});
    const bool isNeedless = hazard.rule == "needless-coroutine";
    if (isNeedless)
      finding.message +=
          text(", which saves an allocation and a frame of {0}", describeSize(coroutine.size, coroutine));
    if (!hazard.edits.empty())
      finding.fixes.push_back(
          {.title = isNeedless ? "return the task; review this, since its promise may do more than pass it on"
                               : "spend budget on each turn",
           .safety = isNeedless ? Safety::Unsafe : Safety::Safe,
           .edits = hazard.edits});
    findings.push_back(std::move(finding));
  }
  return findings;
}

bool isSourceRule(llvm::StringRef id) {
  return llvm::any_of(sourceRules(), [&](const SourceRule* rule) { return rule->text.id == id; });
}

void addPlainFunctions(Report& report) {
  for (const PlainFunction& function : report.functions)
    report.coroutines.push_back({{.name = function.name, .location = function.location},
                                 {.toolchain = function.toolchain, .allocates = false},
                                 function,
                                 {},
                                 function.units,
                                 {},
                                 /*listed=*/true,
                                 /*isPlain=*/true});
}

void removePlainFunctions(Report& report) {
  std::erase_if(report.coroutines, [](const Coroutine& c) { return c.isPlain; });
}

}  // namespace corosize
