#pragma once

#include "model/report.h"
#include "report/sources.h"

namespace corosize {

/// One file that needs no other: page/ with the report's data in it.
std::string renderHtml(const Report& report, Sources& sources);

}  // namespace corosize
