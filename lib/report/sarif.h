#pragma once

#include "model/report.h"
#include "report/sources.h"

namespace corosize {

/// The findings as SARIF 2.1.0. Only safe fixes become SARIF fixes, since an editor applies those in one click.
std::string renderSarif(const Report& report, Sources& sources);

}  // namespace corosize
