// Chooses, by cause, the fixes to try for a coroutine's large objects.
#pragma once

#include "worker/tweaks/subject.h"

namespace corosize {

/// The proposals, and the refusals and advice that need the syntax tree.
Remedies propose(const Analysis& analysis, const SourceFrame& frame, const std::vector<Placement>& placements,
                 const Definition& coroutine, const Frame& joined, FixContext& fixContext);

}  // namespace corosize
