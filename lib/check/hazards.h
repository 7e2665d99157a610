// The findings of the source rules, once the configuration and the other units have had their say.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "check/policy.h"

namespace corosize {

class HazardJudge {
 public:
  explicit HazardJudge(const Report& report);

  std::vector<Finding> judge(const Coroutine& coroutine, const Limits& limits) const;

 private:
  const Coroutine* calleeOf(const Hazard& hazard, const Coroutine& caller) const;

  llvm::StringMap<std::vector<const Coroutine*>> bySymbol_;
};

/// Whether it is the id of a rule that reads the source.
bool isSourceRule(llvm::StringRef id);

/// Adds a stand-in for each plain function to the coroutines, so that budgets, baselines and comments apply to it.
void addPlainFunctions(Report& report);
void removePlainFunctions(Report& report);

}  // namespace corosize
