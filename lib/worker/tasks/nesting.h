// Can this code run another coroutine before it returns?
//
//   void unlock() { waiters.pop().resume(); }
//
// Each waiter that calls unlock() runs the next on top of itself, so whatever it has on the stack is there once for
// every waiter. The answer is "no" only when every function that the code can reach has been read.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "worker/frontend/syntax.h"

namespace corosize {

enum class Nesting {
  None,
  Unseen,    ///< It reaches a function whose body is in another unit, and nothing worse.
  Possible,  ///< It resumes, destroys or starts a coroutine, calls through a pointer, or reaches too much to read.
};

struct NestedCall {
  Nesting nesting = Nesting::None;
  const clang::Stmt* where = nullptr;           ///< In the code that was asked about,
  const clang::FunctionDecl* callee = nullptr;  ///< and what it names there, if anything.
};

class NestingTable {
 public:
  /// The worst call in `code`, those of destructors and awaiters included.
  NestedCall in(llvm::ArrayRef<const clang::Stmt*> code);

  /// The same for all that a coroutine does from its start to its end. Handing over by symmetric transfer is no call.
  NestedCall inActivation(const clang::FunctionDecl& coroutine);

 private:
  /// What a function does itself, and what is still to be read.
  struct Summary {
    Nesting own = Nesting::None;
    std::vector<const clang::FunctionDecl*> callees;
  };
  const Summary& summaryOf(const clang::FunctionDecl& function);
  Nesting of(const clang::FunctionDecl& function);

  llvm::DenseMap<const clang::FunctionDecl*, Summary> summaries_;
  llvm::DenseMap<const clang::FunctionDecl*, Nesting> known_;
};

/// Whether a call of the coroutine returns before any of its body has run.
bool startsSuspended(const clang::FunctionDecl& coroutine);

}  // namespace corosize
