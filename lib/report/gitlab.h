#pragma once

#include "model/report.h"

namespace corosize {

/// The findings as a GitLab Code Quality report.
std::string renderGitlab(const Report& report);

}  // namespace corosize
