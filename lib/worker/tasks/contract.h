// What does a task type do with a frame? Read from its promise, its awaiter and its destructor.
//
// A part of a coroutine can become a coroutine of its own only if awaiting one is like calling a function: it runs at
// once, the caller goes on as soon as it ends, its exception arrives, and destroying the caller destroys it.
#pragma once

#include "model/reason.h"
#include "worker/frontend/syntax.h"

namespace corosize {

/// Empty if the task that `coroutine` returns owns its frame until it is destroyed, and cannot let it go.
Reason whyFrameMayOutliveTask(const clang::FunctionDecl& coroutine);

class Contract {
 public:
  explicit Contract(const clang::FunctionDecl& coroutine);

  Reason obstacle;  ///< Why awaiting such a task is surely not like a call.
  Reason doubt;     ///< Why that is not proved.

  bool keepsExceptions = true;       ///< Otherwise a handler in the caller would not see what it sees now.
  bool checksCancellation = false;   ///< Each await first throws if the task has been cancelled.
  bool resumesThroughQueue = false;  ///< What a child has made ready may run before its caller goes on.

  /// Whether the await can tell which coroutine it is in, other than to pass on what a child inherits.
  bool addressesItsCoroutine(const clang::CoroutineSuspendExpr& await) const;

 private:
  const clang::CXXRecordDecl* task_;
  std::optional<llvm::StringRef> special_;  ///< For a known library: its operands that do, between spaces.
};

}  // namespace corosize
