// Which of glibc's chunks are in use? A chunk that is merged into a free neighbour keeps its contents, and its old
// header too, so only a walk from the start of its heap tells.
//
// Chunks in the per-thread caches and fast bins pass for used, but their first word has been overwritten.
#pragma once

#include <deque>
#include <optional>

#include "inspect/window.h"

namespace corosize {

struct Chunk {
  Address begin = 0;  ///< What malloc returned.
  Address end = 0;    ///< Of what may be written.
  bool isFree = false;
};

class GlibcHeaps {
 public:
  GlibcHeaps(const Mapping& mapping, const Window& window) : mapping_(mapping), window_(window) {}

  /// Call it with each piece that the window shows.
  void findHeaps();

  /// None where no heap is, or where the walk has lost its way. Addresses must not go down.
  std::optional<Chunk> chunkOf(Address address);

 private:
  struct Heap {
    Address next = 0;  ///< The header of the chunk to come.
    Address end = 0;
  };

  void step(Heap& heap);

  const Mapping& mapping_;
  const Window& window_;
  std::deque<Heap> heaps_;
  Chunk chunk_;
};

}  // namespace corosize
