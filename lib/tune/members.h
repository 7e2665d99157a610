// Which members of promises and awaiters cost most, over all frames?
#pragma once

#include "model/report.h"

namespace corosize {

/// One declaration, in all the instantiations of its class.
struct MemberCost {
  Member member;  ///< Its largest instance.
  Bytes bytes = 0;
  std::size_t frames = 0;
};

/// Costliest first. An object counts only where it sets the size of its slot.
std::vector<MemberCost> costliestMembers(const Report& report, const std::vector<const Coroutine*>& frames);

}  // namespace corosize
