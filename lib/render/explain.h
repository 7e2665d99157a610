// `corosize explain`: one frame's slots against its suspensions, its chain, and what would shrink it.
#pragma once

#include <llvm/Support/Error.h>

#include "render/remedies.h"

namespace corosize {

/// The first screen says what is large, why, and what to do.
std::string printExplanation(const Report& report, const Coroutine& coroutine, const ExplainOptions& options,
                             const Style& style);

/// A line for each of one definition's frames but the first.
std::string printOtherFrames(llvm::ArrayRef<const Coroutine*> frames, const Style& style);

}  // namespace corosize
