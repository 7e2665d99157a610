// Which frame awaits which? With no knowledge of the library: a child's promise points to its parent's frame, or into
// it.
#pragma once

#include "inspect/scan.h"

namespace corosize {

using FrameNumber = std::uint32_t;  ///< An index into Census::frames.
constexpr FrameNumber kNoFrame = UINT32_MAX;

/// The innermost frame that holds the address. The search starts at `near`.
FrameNumber frameAt(const Census& census, Address address, FrameNumber near = 0);

/// For each frame, its parent. There may be cycles.
std::vector<FrameNumber> findParents(Memory& memory, const Catalog& catalog, const Census& census);

void breakCycles(Memory& memory, const Catalog& catalog, const Census& census, std::vector<FrameNumber>& parents);

}  // namespace corosize
