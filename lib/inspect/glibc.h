// Which of glibc's chunks are in use? A chunk that is merged into a free neighbour keeps its contents, and its old
// header too, so only a walk from the start of its heap tells.
//
// A heap is known by its chunks alone: each size leads to the next, and a free one repeats its size at its end. So no
// symbol is needed, nor the size of an arena, which differs between releases. Chunks in the per-thread caches and fast
// bins pass for used, but their first word has been overwritten.
#pragma once

#include <optional>

#include "inspect/blocks.h"
#include "inspect/window.h"

namespace corosize {

struct Chunk {
  Address begin = 0;  ///< What malloc returned.
  Address end = 0;    ///< Of what may be written.
  bool isFree = false;
};

class GlibcHeaps {
 public:
  /// Each chunk that the walk passes is added to `blocks`.
  GlibcHeaps(const Mapping& mapping, const Window& window, Blocks& blocks)
      : mapping_(mapping), window_(window), blocks_(blocks) {}

  /// None where no heap is, or where the walk has lost its way. Addresses must not go down, and must be in the window.
  std::optional<Chunk> chunkOf(Address address);

  /// Where each walk began that did not add up, and where it was lost.
  std::vector<std::pair<Address, Address>> lost;

 private:
  struct Heap {
    Address begin = 0;
    Address next = 0;  ///< The header of the chunk to come.
    Address end = 0;   ///< It may end sooner, unless it is a thread's.
  };

  Bytes sizeAt(Address header, Address end) const;
  bool leadsOn(Address header, Address end, unsigned least) const;
  std::optional<Heap> heapAt(Address page) const;
  std::optional<Chunk> mappedAt(Address address) const;
  void step();

  const Mapping& mapping_;
  const Window& window_;
  Blocks& blocks_;
  std::optional<Heap> heap_;
  Address searched_ = 0;  ///< No heap that is still to be walked starts below this.
  Chunk chunk_;
};

}  // namespace corosize
