// The blocks of glibc's heaps, as one bit for each 16 bytes: which block does a pointer lead into?
#pragma once

#include <deque>

#include "inspect/memory.h"

namespace corosize {

using BlockNumber = std::uint32_t;  ///< In the order of their addresses.
constexpr BlockNumber kNoBlock = UINT32_MAX;

struct Extent {
  Address begin = 0;
  Address end = 0;

  Bytes size() const { return end - begin; }
};

class Blocks {
 public:
  /// A chunk, from its header to the next. One that lies below the last is ignored.
  void add(Address header, Address next, bool isFree);

  /// kNoBlock for a free block, and for a header, which only the allocator points to.
  BlockNumber find(Address pointer) const;

  /// What the program may write.
  Extent extentOf(BlockNumber block) const;

  std::size_t size() const { return isFree_.size(); }
  Bytes bytesInUse() const { return bytesInUse_; }

 private:
  /// Chunks that follow each other.
  struct Region {
    Address begin = 0;
    Address end = 0;
    std::size_t firstWord = 0;
    BlockNumber firstBlock = 0;
  };

  Address headerOf(BlockNumber block, const Region& region) const;

  std::vector<Region> regions_;
  std::deque<std::uint64_t> starts_;  ///< A bit for each place that may hold a header.
  std::deque<BlockNumber> before_;    ///< How many blocks start before each of those words.
  std::vector<bool> isFree_;
  Bytes bytesInUse_ = 0;
};

}  // namespace corosize
