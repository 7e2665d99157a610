#include "check/check.h"

#include <llvm/ADT/STLExtras.h>

#include "check/hazards.h"

namespace corosize {

Verdicts check(const Report& report, const Policy& policy, Wording word) {
  Verdicts verdicts;
  const AwaitGraph graph(report);
  const HazardJudge hazards(report);
  for (const auto [coroutine, node] : llvm::zip(report.coroutines, graph.nodes())) {
    const Limits limits = policy.limitsFor(coroutine);
    std::vector<Finding>& findings = verdicts.emplace_back(hazards.judge(coroutine, limits));
    for (const Rule* rule : reportRules())
      if (std::optional<Finding> finding = rule->judge({coroutine, node, limits, word}))
        findings.emplace_back(std::move(*finding)).rule = rule->text.id;
    std::erase_if(findings,
                  [&](const Finding& f) { return coroutine.isOnlyTracked || !limits.reports(f.rule, f.location); });
  }
  for (const PlainFunction& function : report.functions)
    verdicts.push_back(hazards.judge(function, policy.limitsFor(function)));
  return verdicts;
}

std::vector<Finding> collectFindings(const Report& report, Verdicts verdicts, Wording word) {
  std::vector<Finding> all;
  std::set<std::pair<std::string, Location>> hazards;
  for (auto [index, findings] : llvm::enumerate(verdicts))
    for (Finding& finding : findings) {
      if (isSourceRule(finding.rule) && !hazards.emplace(finding.rule, finding.location).second) continue;
      if (finding.rule == kLargeFrame.text.id && !finding.isShared) {
        const Coroutine& coroutine = report.coroutines[index];
        finding.fixes = coroutine.fixes;
        const char* label = coroutine.fixes.empty() ? "no fix: " : "even with a fix, ";
        for (const Remark& note : standingRefusals(coroutine, word))
          finding.notes.push_back({note.location, label + word(note.reason)});
        for (const Remark& note : coroutine.advice)
          finding.notes.push_back({note.location, "advice: " + word(note.reason)});
      }
      all.push_back(std::move(finding));
    }
  llvm::stable_sort(all, [](const Finding& a, const Finding& b) { return a.location < b.location; });
  return all;
}

}  // namespace corosize
