// A unit's frames from the object file that the build has made of it.
#pragma once

#include "model/report.h"
#include "project/unit.h"

namespace corosize {

/// None unless the object is newer than all that the unit reads, is its compiler's, and has every size.
std::optional<Report> readObjectOf(const Unit& unit, const std::string& root);

}  // namespace corosize
