// `corosize report` as text.
#pragma once

#include <set>

#include "model/type_costs.h"
#include "render/style.h"

namespace corosize {

enum class SortKey { Size, Chain, Allocations, Waste, Live, Allocated, Rare };

struct TableOptions {
  SortKey sort = SortKey::Size;
  std::size_t top = 0;                                   ///< 0 for every row.
  std::optional<std::set<const Coroutine*>> overBudget;  ///< If a budget was given.
};

std::string printCoroutines(const Report& report, const TableOptions& options, const Style& style);

/// Shortened towards `width`.
std::string typeText(const TypeCost& cost, std::size_t width);

std::string printTypes(const Report& report, const TableOptions& options, const Style& style);

}  // namespace corosize
