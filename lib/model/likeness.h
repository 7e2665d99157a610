// Which copies of a function with internal linkage have the same chain? Each unit has its own copy of a header's
// `static Task step()`, and macros can make them differ in their frames, in their calls, or further down.
// The same goes for any function of a source that is built twice.
#pragma once

#include "model/report.h"

namespace corosize {

/// For the report's coroutines in their order, then its plain functions: a number that such copies share.
/// A header's functions with external linkage get 0.
std::vector<unsigned> likenessOf(const Report& report);

}  // namespace corosize
