// What would help where no edit does.
#pragma once

#include "fix/trial.h"

namespace corosize {

constexpr const char* kSearchLimitFlag = "-dom-tree-reachability-max-bbs-to-explore=100000";

llvm::Error advise(Report& report, llvm::function_ref<bool(const Coroutine&)> wanted, const Workbench& bench);

/// For a frame that has no fix, and no refusal either. Empty if it holds no object.
Reason whyNothingHelps(const Frame& frame);

}  // namespace corosize
