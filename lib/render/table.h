// `corosize report` as text.
#pragma once

#include "render/style.h"

namespace corosize {

enum class SortKey { Size, Chain, Allocations, Waste, Live };

struct TableOptions {
  SortKey sort = SortKey::Size;
  std::size_t top = 0;  ///< 0 for every row.
};

std::string printCoroutines(const Report& report, const TableOptions& options, const Style& style);

struct TypeCost {
  std::string type;
  Bytes bytes = 0;  ///< Of the slots whose size it sets, over all listed frames.
  Bytes size = 0;
  std::size_t frames = 0;
  bool approximate = false;
  const Member* largestMember = nullptr;
};

/// Costliest first.
std::vector<TypeCost> costsByType(const Report& report);

/// Shortened towards `width`.
std::string typeText(const TypeCost& cost, std::size_t width);

std::string printTypes(const Report& report, const TableOptions& options, const Style& style);

}  // namespace corosize
