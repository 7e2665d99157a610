// `corosize inspect` as text.
#pragma once

#include "inspect/inspection.h"
#include "render/style.h"

namespace corosize {

/// Each table has at most `top` rows, unless that is 0.
std::string printInspection(const Inspection& inspection, std::size_t top, const Style& style);

/// Each way in which the result is not exact, and what would make it so.
std::vector<std::string> notesOn(const Inspection& inspection);

const char* nameOf(Allocator allocator);

}  // namespace corosize
