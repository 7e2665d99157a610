// The findings of the source rules, once the configuration and the other units have had their say.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "check/policy.h"

namespace corosize {

class HazardJudge {
 public:
  explicit HazardJudge(const Report& report);

  /// `Function` is Coroutine or PlainFunction.
  template <class Function>
  std::vector<Finding> judge(const Function& function, const Limits& limits) const;

 private:
  const Coroutine* calleeOf(const Hazard& hazard, llvm::ArrayRef<std::string> units) const;

  /// Adds the notes from a loan to its late use. Returns whether there is one.
  bool addLateUse(const Hazard& loan, llvm::ArrayRef<std::string> units, std::vector<Note>& notes,
                  unsigned depth) const;

  llvm::StringMap<std::vector<const Coroutine*>> bySymbol_;
  llvm::StringMap<const PlainFunction*> lenders_;  ///< By symbol.
  std::map<const Coroutine*, Note> letGo_;
  std::set<Location> needed_;            ///< The definitions of which some instantiation must stay a coroutine.
  std::set<llvm::StringRef> finishers_;  ///< The symbols of the functions that may finish a task which they are given.
};

/// Whether it is the id of a rule that reads the source.
bool isSourceRule(llvm::StringRef id);

}  // namespace corosize
