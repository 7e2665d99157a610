// Which of a function's calls have frames at the same time, and which exclude each other?
#pragma once

#include "worker/tasks/ownership.h"

namespace corosize {

/// `owners` has an entry for each call.
Moment momentAt(unsigned time, llvm::ArrayRef<Ownership> owners, const Outline& outline, bool isCoroutine);

/// Those at which a frame is made or runs.
std::vector<Moment> momentsOf(llvm::ArrayRef<Ownership> owners, const Outline& outline, bool isCoroutine);

/// Gives `calls` those of the outline's arms that lead to a call, and renumbers each Call::arm.
void adoptArms(const Outline& outline, Calls& calls);

}  // namespace corosize
