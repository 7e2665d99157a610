// `corosize explain`: one frame's slots against its suspensions, its chain, and what would shrink it.
#pragma once

#include <llvm/Support/Error.h>

#include "render/remedies.h"

namespace corosize {

/// The frames that NAME or FILE:LINE means: one definition, in each of its instantiations and layouts. The error
/// lists the candidates if there are several definitions, or similar names if there is none.
llvm::Expected<std::vector<const Coroutine*>> lookUp(const Report& report, llvm::StringRef query,
                                                     const std::string& root);

/// The first screen says what is large, why, and what to do.
std::string printExplanation(const Report& report, const Coroutine& coroutine, const ExplainOptions& options,
                             const Style& style);

/// A line for each of one definition's frames but the first.
std::string printOtherFrames(llvm::ArrayRef<const Coroutine*> frames, const Style& style);

}  // namespace corosize
