// Whose layout does each coroutine get: ours, or that of the project's own compiler?
#pragma once

#include <optional>
#include <vector>

#include "layout/external.h"
#include "model/report.h"

namespace corosize {

/// One layout for each of `coroutines`, whose basis, symbol and notes it sets to match. There is none where the
/// compiler makes no frame, or where the basis is the source. Frames that only GCC sees are added to both lists.
std::vector<std::optional<Layout>> measure(const Build& build, Layouts& lowered, std::vector<Coroutine>& coroutines);

}  // namespace corosize
