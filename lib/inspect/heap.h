// Which heap belongs to which frame?
#pragma once

#include "inspect/pointers.h"

namespace corosize {

/// One variable of one coroutine, and the word of it that points to the heap.
struct Holder {
  unsigned kind = 0;
  unsigned variable = 0;
  unsigned within = 0;

  auto operator<=>(const Holder&) const = default;
};

/// What all frames hold through one Holder.
struct Held {
  Bytes bytes = 0;
  Bytes objectBytes = 0;            ///< The most that a first block has from where it is pointed to.
  std::uint64_t objects = 0;        ///< The number of first blocks.
  std::map<Bytes, Bytes> byOffset;  ///< The further bytes, by the place in such a block that leads to them.
};

struct HeapOwners {
  struct Share {
    FrameNumber frame = 0;
    std::map<Holder, Held>::iterator holder;
    Bytes bytes = 0;
  };

  std::map<Holder, Held> holders;
  std::deque<Share> shares;
  Bytes resident = 0;  ///< Of those bytes.
  Bytes shared = 0;    ///< What frames lead to, and belongs to none.
};

/// Under glibc. The walk goes outward from all frames at once, and a block belongs to the task that is nearest to it.
/// So a connection keeps its object although a registry has that too. A block belongs to none if tasks of one kind
/// reach it in the same step, or if several reach it later.
HeapOwners findOwners(Memory& memory, Catalog& catalog, const Census& census, const FramePointers& pointers,
                      llvm::ArrayRef<FrameNumber> parents);

/// Under another allocator, only standard containers and smart pointers are followed, so this is a lower bound.
HeapOwners followContainers(Memory& memory, Catalog& catalog, const Census& census,
                            llvm::ArrayRef<FrameNumber> parents);

/// Names the variable, and as far as debug information allows, the object and its largest member.
Holding describe(const Holder& holder, const Held& held, Catalog& catalog);

}  // namespace corosize
