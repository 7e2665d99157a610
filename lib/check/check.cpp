#include "check/check.h"

#include <llvm/ADT/STLExtras.h>

#include "model/error.h"
#include "model/names.h"
#include "model/spelling.h"

namespace corosize {

Finding findingFor(const Coroutine& coroutine, llvm::StringRef rule, std::string message) {
  return {.rule = rule.str(),
          .location = coroutine.location,
          .message = std::move(message),
          .symbol = coroutine.symbol,
          .coroutine = coroutine.name,
          .definition = coroutine.location,
          .approximate = coroutine.approximate};
}

std::string quotedName(llvm::StringRef name) { return "`" + shorten(name, 80) + "`"; }

std::string describeSize(Bytes size, const Coroutine& coroutine, bool approximate) {
  return text("{0} B ({1}{2})", size, approximate || coroutine.approximate ? "approximate, " : "",
              describe(coroutine.toolchain));
}

Verdicts check(const Report& report, const Policy& policy) {
  Verdicts verdicts;
  const AwaitGraph graph(report);
  for (const auto [coroutine, node] : llvm::zip(report.coroutines, graph.nodes())) {
    const Limits limits = policy.limitsFor(coroutine);
    std::vector<Finding>& findings = verdicts.emplace_back(checkHazards(coroutine, limits));
    for (auto finding :
         {checkLargeFrame(coroutine, limits), checkLargeChain(node, limits), checkOverAligned(coroutine)})
      if (finding) findings.push_back(std::move(*finding));
    std::erase_if(findings, [&](const Finding& f) { return !limits.reports(f.rule, coroutine, f.location); });
  }
  return verdicts;
}

std::vector<Finding> collectFindings(const Report& report, Verdicts verdicts) {
  std::vector<Finding> all;
  std::set<std::pair<std::string, Location>> hazards;
  for (auto [coroutine, findings] : llvm::zip_equal(report.coroutines, verdicts))
    for (Finding& finding : findings) {
      const bool isHazard = llvm::any_of(coroutine.hazards, [&](const Hazard& h) { return h.rule == finding.rule; });
      if (isHazard && !hazards.emplace(finding.rule, finding.location).second) continue;
      if (finding.rule == kLargeFrame.id) {
        finding.fixes = coroutine.fixes;
        for (const Note& note : coroutine.refusals) finding.notes.push_back({note.location, "no fix: " + note.message});
        for (const Note& note : coroutine.advice) finding.notes.push_back({note.location, "advice: " + note.message});
      }
      all.push_back(std::move(finding));
    }
  llvm::stable_sort(all, [](const Finding& a, const Finding& b) { return a.location < b.location; });
  return all;
}

}  // namespace corosize
