// Where symmetric transfer is an ordinary call, each await of a task that finishes at once deepens the thread's stack.
// Only a suspension that returns to whoever resumed the coroutine unwinds it.
#pragma once

#include "worker/tasks/ownership.h"

namespace corosize {

/// Fills in Calls::waits, and each call's `loop` and `certain`. `owners` has an entry for each of the first calls.
void describeTransfers(const clang::FunctionDecl& definition, const Outline& outline, llvm::ArrayRef<Ownership> owners,
                       Calls& calls);

}  // namespace corosize
