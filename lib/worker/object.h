// A unit's frames from the object file that the build has made of it.
#pragma once

#include "model/report.h"
#include "project/unit.h"

namespace corosize {

/// Whether it is newer than all that the unit reads.
bool hasFreshObject(const Unit& unit, const std::string& root);

/// None unless the object is fresh, is its compiler's, and has every size.
std::optional<Report> readObjectOf(const Unit& unit, const std::string& root);

}  // namespace corosize
