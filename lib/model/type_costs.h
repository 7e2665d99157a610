// Which types take the most bytes, over all frames?
#pragma once

#include "model/report.h"

namespace corosize {

struct TypeCost {
  std::string type;
  bool isFrame = false;  ///< It is the elided frame of the coroutine that `type` names.
  Bytes bytes = 0;       ///< Of the slots whose size it sets, over all listed frames.
  Bytes size = 0;
  std::size_t frames = 0;
  bool approximate = false;
  const Member* largestMember = nullptr;
};

/// Costliest first.
std::vector<TypeCost> costsByType(const Report& report);

}  // namespace corosize
