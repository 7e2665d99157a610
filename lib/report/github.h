#pragma once

#include "model/report.h"

namespace corosize {

/// The findings as workflow commands, which GitHub Actions turns into annotations.
std::string renderGithub(const Report& report);

}  // namespace corosize
