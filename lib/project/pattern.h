// The patterns of a configuration, for names and for paths.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/GlobPattern.h>

#include <memory>
#include <string>

namespace corosize {

/// A glob in which `*` matches any text.
class Pattern {
 public:
  static llvm::Expected<Pattern> create(llvm::StringRef spelling);

  bool matches(llvm::StringRef words) const { return glob_.match(words); }

  /// A name, whole or without its template arguments and parameters.
  bool matchesName(llvm::StringRef name) const;
  /// A relative path, or one of the directories that lead to it.
  bool matchesPath(llvm::StringRef path) const;

  llvm::StringRef spelling() const { return *spelling_; }

 private:
  std::shared_ptr<const std::string> spelling_;  ///< `glob_` points into it.
  llvm::GlobPattern glob_;
};

}  // namespace corosize
