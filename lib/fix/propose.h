// Chooses, by cause, the fixes to try for a coroutine's large objects.
#pragma once

#include "frame/join.h"
#include "source/describe.h"

namespace clang {
class Preprocessor;
}

namespace corosize {

/// Fills in the coroutine's proposals, and the refusals and advice that need its syntax tree.
void propose(const Analysis& analysis, const SourceFrame& frame, const std::vector<Placement>& placements,
             FrameModel model, const Naming& naming, const clang::Preprocessor& preprocessor,
             llvm::ArrayRef<std::string> warnings, Coroutine& coroutine);

}  // namespace corosize
