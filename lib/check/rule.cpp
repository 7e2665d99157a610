#include "check/rule.h"

#include "model/spelling.h"
#include "support/names.h"
#include "support/table.h"
#include "worker/lint/source_rule.h"

namespace corosize {

llvm::ArrayRef<const Rule*> reportRules() {
  static const auto all = [] {
    std::vector<const Rule*> rules{
#include "Rule.inc"
    };
    // Of the findings at one place, that about the frame comes first.
    std::ranges::stable_partition(rules, [](const Rule* rule) { return rule == &kLargeFrame; });
    return rules;
  }();
  return all;
}

std::vector<RuleText> allRules() {
  std::vector<RuleText> all;
  for (const Rule* rule : reportRules()) all.push_back(rule->text);
  for (const SourceRule* rule : sourceRules()) all.push_back(rule->text);
  return all;
}

std::vector<std::string> ruleIds() {
  std::vector<std::string> ids;
  for (const RuleText& rule : allRules()) ids.emplace_back(rule.id);
  return ids;
}

const std::set<std::string>& optionalRules() {
  static const std::set<std::string> all = [] {
    std::set<std::string> ids;
    for (const RuleText& rule : allRules())
      if (rule.isOptional) ids.emplace(rule.id);
    return ids;
  }();
  return all;
}

Finding findingFor(const Definition& function, std::string message) {
  return {"", function.location, std::move(message), function.symbol, function.name, function.location};
}

Finding findingFor(const Coroutine& coroutine, std::string message) {
  Finding finding = findingFor(static_cast<const Definition&>(coroutine), std::move(message));
  finding.approximate = coroutine.approximate;
  return finding;
}

std::string quotedName(llvm::StringRef name) { return "`" + shorten(name, 80) + "`"; }

std::string describeSize(Bytes size, const Frame& frame, bool approximate) {
  return text("{0} B ({1}{2})", size, approximate || frame.approximate ? "approximate, " : "",
              describe(frame.toolchain));
}

}  // namespace corosize
