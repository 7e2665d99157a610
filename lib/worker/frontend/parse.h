// Runs Clang's front end on one unit, in this process.
#pragma once

#include <llvm/Support/Error.h>

#include <memory>

#include "project/external.h"

namespace clang {
class CompilerInvocation;
class FrontendAction;
}  // namespace clang

namespace corosize {

class Imports;

class FrontEnd {
 public:
  /// Turns the unit's flags into Clang's settings, with every output turned off. The build gets what is read and
  /// imported. A module that is compiled for another unit shares the `imports` of that one.
  static llvm::Expected<FrontEnd> create(const Build& build, bool withWarnings = false,
                                         std::shared_ptr<Imports> imports = nullptr);
  FrontEnd(FrontEnd&&) noexcept;
  ~FrontEnd();

  clang::CompilerInvocation& invocation();

  /// The error quotes the compiler's first, with a remedy where one is known. Call it once.
  llvm::Error run(clang::FrontendAction& action);

 private:
  struct State;
  explicit FrontEnd(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace corosize
