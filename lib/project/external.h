// Runs the project's own compiler on a unit, writing only into a temporary directory.
#pragma once

#include "project/unit.h"
#include "support/files.h"
#include "support/inputs.h"

namespace corosize {

struct Build {
  const Unit& unit;
  const std::string& root;
  const Overlay& overlay;
  Inputs& inputs;               ///< What our parser has read. What the compiler reads is added.
  std::vector<Unit>& imported;  ///< The sources of the modules that our parser has needed, each after its own imports.
};

class ExternalCompiler {
 public:
  static llvm::Expected<ExternalCompiler> create(const Build& build);

  /// The unit's command with `extra` after its flags. Returns what the compiler prints.
  llvm::Expected<std::string> run(const Arguments& extra, bool withWarnings = false);

  /// Where the compiler may write a file of this name.
  std::string output(llvm::StringRef name) const { return scratch_ / name; }

  /// The real path of a file as the compiler has printed it.
  std::string sourcePath(llvm::StringRef printed) const;

 private:
  ExternalCompiler(const Build& build, Scratch scratch) : build_(build), scratch_(std::move(scratch)) {}
  static llvm::Expected<ExternalCompiler> prepare(const Build& build);
  llvm::Error mirrorSources();
  llvm::Error buildModules();
  Arguments flagsFor(const Unit& unit) const;
  llvm::Expected<std::string> compile(const Unit& unit, const Arguments& extra, const std::string& object);
  std::string mirrored(llvm::StringRef path, llvm::StringRef directory = "/") const;

  Build build_;
  Scratch scratch_;
};

/// The files of a Makefile rule, as -MD writes it.
Arguments prerequisitesOf(llvm::StringRef rule);

}  // namespace corosize
