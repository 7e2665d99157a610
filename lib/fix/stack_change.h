// What does a fix do to the thread's stack? Its units are really compiled, with and without it.
#pragma once

#include "fix/trial.h"

namespace corosize {

/// Only a frame that shrinks by this much is worth the compiles.
constexpr Bytes kLeastStackMove = 1024;

/// Fills in the change for each frame, from the files on disk to `after`. One that cannot be measured is left empty.
llvm::Error measureStackChanges(llvm::ArrayRef<std::pair<const Coroutine*, StackChange*>> frames, const Overlay& after,
                                const Workbench& bench);

/// The same for the large fixes that the report's coroutines have. Those that do not conflict share a compile.
llvm::Error addStackChanges(Report& report, const Workbench& bench);

}  // namespace corosize
