// `corosize inspect` as text.
#pragma once

#include "inspect/inspection.h"
#include "render/table.h"

namespace corosize {

/// Each table has at most `top` rows, unless that is 0.
std::string printInspection(const Inspection& inspection, const TableOptions& options, const Style& style);

/// "conn -> Connection, of which .headers 3,200", for each of `count` stacks.
std::string describe(const Holding& holding, std::uint64_t count);

std::string debuggerCommandFor(const ShownFrame& frame);

/// Each way in which the result is not exact, and what would make it so.
std::vector<std::string> notesOn(const Inspection& inspection);

const char* nameOf(Allocator allocator);

}  // namespace corosize
