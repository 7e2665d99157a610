// From a report to findings.
#pragma once

#include "check/rule.h"

namespace corosize {

/// The findings of each of a report's coroutines, in their order, and then of each of its plain functions.
using Verdicts = std::vector<std::vector<Finding>>;

Verdicts check(const Report& report, const Policy& policy, Wording word);

/// One list in source order. Findings about size take on their coroutines' fixes, refusals and advice, and a hazard
/// that several instantiations share is listed once.
std::vector<Finding> collectFindings(const Report& report, Verdicts verdicts, Wording word);

}  // namespace corosize
