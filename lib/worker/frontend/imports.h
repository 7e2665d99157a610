// Compiles each C++ module from its source when the parser first looks for it.
//
// The parser is given a directory of prebuilt modules, which starts empty. So only the imports that the preprocessor
// lets through are built, and a module's own imports are built before it.
#pragma once

#include <memory>
#include <set>

#include "project/external.h"

namespace corosize {

class Imports : public std::enable_shared_from_this<Imports> {
 public:
  Imports(const Build& build, Scratch scratch) : build_(build), scratch_(std::move(scratch)) {}

  /// For -fprebuilt-module-path.
  const std::string& directory() const { return scratch_.directory(); }

  /// `files`, and that directory, which is no input of the analysis.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> over(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files);

  /// Why the first module that failed did so, or "".
  const std::string& problem() const { return problem_; }

 private:
  class Files;
  void provide(llvm::StringRef path);
  llvm::Error compile(const Unit& source);

  Build build_;
  Scratch scratch_;
  std::set<std::string> asked_;
  std::string problem_;
};

}  // namespace corosize
