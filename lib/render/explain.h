// `corosize explain`: one frame's slots against its suspensions, its chain, and what would shrink it.
#pragma once

#include <llvm/Support/Error.h>

#include "render/remedies.h"

namespace corosize {

struct Explanation {
  std::string layout;  ///< It does not depend on the fixes, so it can be shown before they are tried.
  std::string rest;
};
Explanation explain(const Report& report, const Coroutine& coroutine, const ExplainOptions& options,
                    const Style& style);

/// The first screen says what is large, why, and what to do.
std::string printExplanation(const Report& report, const Coroutine& coroutine, const ExplainOptions& options,
                             const Style& style);

/// A line for each of one definition's frames but the first.
std::string printOtherFrames(llvm::ArrayRef<const Coroutine*> frames, const Style& style);

}  // namespace corosize
