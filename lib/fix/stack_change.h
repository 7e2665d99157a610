// What does a fix do to the thread's stack? Our Clang has said so in the trials. Another compiler is run on the whole
// unit, with and without the fix.
#pragma once

#include "fix/trial.h"

namespace corosize {

/// Empty unless both were measured.
StackChange stackChangeBetween(const StackUse& before, const StackUse& after);

/// Whether the fix moves enough out of the frame, and nowhere but to the stack.
bool movesMuchToStack(const Fix& fix);

/// Fills in the change for each frame of another compiler's, from the files on disk to `after`. One that cannot be
/// measured is left empty.
llvm::Error measureStackChanges(llvm::ArrayRef<std::pair<const Coroutine*, StackChange*>> frames, const Overlay& after,
                                const Workbench& bench);

/// The same for the large fixes that the report's coroutines have. Those that do not conflict share a compile.
llvm::Error addStackChanges(Report& report, const Workbench& bench);

}  // namespace corosize
