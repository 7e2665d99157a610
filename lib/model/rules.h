// What users are told of a rule of `corosize check`. docs/rules.md has a section for each.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace corosize {

struct RuleText {
  llvm::StringRef id;
  llvm::StringRef summary;
  llvm::StringRef description;
  llvm::StringRef remedy;
  bool isCritical = false;  ///< What it finds is undefined behaviour.
  bool isOptional = false;  ///< It is off until it is asked for.
};

/// "corosize-large-frame", as diagnostics and NOLINT comments spell it.
inline std::string checkName(llvm::StringRef rule) { return "corosize-" + rule.str(); }

}  // namespace corosize
