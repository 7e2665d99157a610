// What the user says about calls that the source leaves open.
#pragma once

#include "model/report.h"
#include "project/config.h"

namespace corosize {

/// Returns warnings. Chains are left as they were.
std::vector<std::string> assume(const Assumptions& assumptions, bool hasEveryUnit, Report& report);

}  // namespace corosize
