// The rules of `corosize check`, and what they share. Each has a file of its own.
#pragma once

#include "chain/graph.h"
#include "check/policy.h"
#include "model/rules.h"

namespace corosize {

/// One coroutine, as a rule sees it.
struct Case {
  const Coroutine& coroutine;
  const AwaitGraph::Node& node;
  const Limits& limits;
  Wording word;
};

/// A rule that needs only the report. Those that need the source are in worker/lint/.
struct Rule {
  RuleText text;
  std::optional<Finding> (*judge)(const Case& subject);  ///< It need not set Finding::rule.
};

llvm::ArrayRef<const Rule*> reportRules();

/// Those of both kinds.
std::vector<RuleText> allRules();
std::vector<std::string> ruleIds();

/// Those that are off until they are asked for.
const std::set<std::string>& optionalRules();

/// A baseline records the figures of these, and only the first has fixes.
extern const Rule kLargeFrame;
extern const Rule kLargeChain;
extern const Rule kManyAllocations;
extern const Rule kLargeStack;

/// A finding at the coroutine's definition.
Finding findingFor(const Coroutine& coroutine, std::string message);
Finding findingFor(const Definition& function, std::string message);

/// Its name, shortened and quoted for a message.
std::string quotedName(llvm::StringRef name);

/// "4128 B (clang 22.1.8 -O2 x86_64)", which also says so if the figure is approximate.
std::string describeSize(Bytes size, const Frame& frame, bool approximate = false);

}  // namespace corosize
