// Lowers a unit's coroutines in process, with the compiler's own code generator and pipeline.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>
#include <string>

#include "worker/layout/pipeline.h"

namespace clang {
class ASTConsumer;
class CompilerInvocation;
class FunctionDecl;
}  // namespace clang

namespace corosize {

/// Asks for value names and line tables, which name the slots, and for no output.
void prepareForLowering(clang::CompilerInvocation& invocation);

class Lowering {
 public:
  explicit Lowering(clang::CompilerInstance& compiler);
  ~Lowering();

  /// Must see the parse, as the code generator of a real compile does. Call it once. Unless it `generates`, only
  /// symbolOf() may be used afterwards.
  std::unique_ptr<clang::ASTConsumer> consumer(bool generates);

  std::string symbolOf(const clang::FunctionDecl& function);
  const clang::FunctionDecl* functionOf(llvm::StringRef symbol);

  /// The frames of `coroutines` and what is elided into `callers`, once the parse has ended. Call it once.
  Layouts lower(llvm::ArrayRef<const clang::FunctionDecl*> coroutines,
                llvm::ArrayRef<const clang::FunctionDecl*> callers, WantsStack wantsStack);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace corosize
