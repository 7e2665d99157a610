// How much of the thread's stack does each function take? Only a back end knows, so the unit is really compiled.
#pragma once

#include <map>

#include "project/external.h"
#include "support/bytes.h"

namespace corosize {

/// By symbol. For a coroutine, the larger of its start and its resumption. A function with no bound is left out.
llvm::Expected<std::map<std::string, Bytes>> stackUsageOf(const Build& build);

}  // namespace corosize
