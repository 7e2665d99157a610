// One pass over a target's writable memory, for its frames.
#pragma once

#include <deque>

#include "inspect/blocks.h"
#include "inspect/catalog.h"

namespace corosize {

/// There may be millions, so it is small.
struct Found {
  Address address = 0;
  std::uint32_t firstPointer = 0;  ///< In Census::pointers.
  std::uint32_t kind = 0;
  std::uint32_t size = 0;  ///< Only its two code pointers, if its size is not known.
  std::uint16_t index = 0;
  std::uint8_t pointers = 0;
  bool isElided : 1 = false;
  bool isBlock : 1 = false;      ///< The allocator shows it to be a block in use.
  bool isUncertain : 1 = false;  ///< It may have been freed.
  bool isDoubtful : 1 = false;   ///< It may be a copy of two pointers.

  bool contains(Address at) const { return at - address < size; }
};

struct FoundStrand {
  Address address = 0;
  bool isBranch = false;
};

struct Census {
  std::deque<Found> frames;      ///< By address. Only an elided one lies inside another.
  std::deque<Address> pointers;  ///< What the promises hold that may lead to other frames.
  std::deque<FoundStrand> strands;
  Blocks blocks;
  std::vector<Extent> resident;  ///< What has been read, in order.
};

Census scan(Memory& memory, Catalog& catalog, Inspection& inspection);

}  // namespace corosize
