#include "check/rule.h"

#include "model/spelling.h"
#include "support/names.h"
#include "support/table.h"
#include "worker/lint/source_rule.h"

namespace corosize {

llvm::ArrayRef<const Rule*> reportRules() {
  static const Rule* const all[] = {
      COROSIZE_ENTRY(Rule, kLargeFrame), COROSIZE_ENTRY(Rule, kLargeChain),  COROSIZE_ENTRY(Rule, kManyAllocations),
      COROSIZE_ENTRY(Rule, kLargeStack), COROSIZE_ENTRY(Rule, kOverAligned),
  };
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

Finding findingFor(const Coroutine& coroutine, std::string message) {
  return {.location = coroutine.location,
          .message = std::move(message),
          .symbol = coroutine.symbol,
          .coroutine = coroutine.name,
          .definition = coroutine.location,
          .approximate = coroutine.approximate};
}

std::string quotedName(llvm::StringRef name) { return "`" + shorten(name, 80) + "`"; }

std::string describeSize(Bytes size, const Frame& frame, bool approximate) {
  return text("{0} B ({1}{2})", size, approximate || frame.approximate ? "approximate, " : "",
              describe(frame.toolchain));
}

}  // namespace corosize
