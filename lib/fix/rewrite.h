// Applies fixes in memory, over and over, until none saves more.
#pragma once

#include <clang/Tooling/Core/Replacement.h>

#include "fix/trial.h"

namespace corosize {

struct ChangedFile {
  std::string name;  ///< Relative to the project root.
  std::string before;
  std::string after;
  clang::tooling::Replacements replacements;  ///< From `before` to `after`.
};

struct Shrunk {
  const Coroutine* coroutine = nullptr;  ///< As it was.
  Bytes size = 0;                        ///< As measured with every change in place.
  std::vector<std::string> steps;
  std::vector<Reason> doubts;   ///< Those that were accepted.
  std::vector<Reason> remarks;  ///< Why large objects stay.
  StackChange stack;
};

struct Rewrite {
  std::map<std::string, ChangedFile> files;  ///< By real path.
  std::vector<Shrunk> frames;                ///< Every wanted one, whether or not it changed.
  std::vector<Coroutine> added;              ///< Those that splits have made, at their places in the new text.
  Cost cost;
  std::vector<Reason> lacking;  ///< At most one: the `library` entries that would allow more splits.
};

llvm::Expected<Rewrite> planRewrite(const Report& report, llvm::function_ref<bool(const Coroutine&)> wanted,
                                    llvm::ArrayRef<Safety> kinds, Workbench bench);

/// Applies edits that are not about size. Fails unless `units` compile with them.
llvm::Expected<Rewrite> planEdits(std::vector<Edit> edits, const std::set<std::string>& units, const Workbench& bench);

/// Writes every file or none: see changeFiles().
llvm::Error writeRewrite(const Rewrite& rewrite);

}  // namespace corosize
