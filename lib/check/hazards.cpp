// starving-loop, unconstrained and unbounded-channel. source/hazards.h finds them; the configuration decides here.
#include <llvm/ADT/STLExtras.h>

#include "check/check.h"
#include "model/error.h"

namespace corosize {

std::vector<Finding> checkHazards(const Coroutine& coroutine, const Limits& limits) {
  const auto neverSuspends = [&](const Awaited& awaited) {
    return llvm::any_of(limits.neverSuspends, [&](const Pattern* pattern) {
      return pattern->matchesName(awaited.type) ||
             (!awaited.function.empty() && pattern->matchesName(awaited.function));
    });
  };
  std::vector<Finding> findings;
  std::set<std::pair<std::string, Location>> seen;  // A loop has a hazard for each way round it.
  for (const Hazard& hazard : coroutine.hazards) {
    if (!llvm::all_of(hazard.awaits, neverSuspends) || !seen.emplace(hazard.rule, hazard.location).second) continue;
    Finding& finding = findings.emplace_back(findingFor(coroutine, hazard.rule, hazard.message));
    finding.location = hazard.location;
    for (const Awaited& awaited : hazard.awaits)
      finding.notes.push_back({{},
                               text("the configuration says that {0} never suspends",
                                    quotedName(awaited.function.empty() ? awaited.type : awaited.function))});
    if (!hazard.edits.empty()) finding.fixes.push_back({.title = "spend budget on each turn", .edits = hazard.edits});
  }
  return findings;
}

}  // namespace corosize
