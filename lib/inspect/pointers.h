// Where do the frames' variables point? One more pass over the frames, now that the heap's blocks are known.
#pragma once

#include "inspect/links.h"

namespace corosize {

/// A pointer in a frame, to a block that is no frame.
struct HeapPointer {
  FrameNumber frame = 0;
  BlockNumber block = 0;
  std::uint16_t variable = 0;  ///< An index into the variables of the frame's kind.
  std::uint16_t within = 0;    ///< The word of the variable that holds the pointer.
  std::uint32_t offset = 0;    ///< How far into the block it points.
};

struct FramePointers {
  std::deque<HeapPointer> toHeap;                          ///< By block, and then by frame.
  std::vector<std::pair<FrameNumber, Address>> fromRoots;  ///< Those into the frames of other tasks.
  std::vector<bool> isFrame;                               ///< By block.
};

FramePointers findPointers(Memory& memory, Catalog& catalog, const Census& census, llvm::ArrayRef<FrameNumber> parents);

/// For each frame, the root of its task. `parents` has no cycles.
std::vector<FrameNumber> rootsOf(llvm::ArrayRef<FrameNumber> parents);

/// Gives a parent to the children of `when_all` and its kin, which share a state that has the parent's handle.
void linkThroughStates(Memory& memory, const Census& census, const FramePointers& pointers,
                       std::vector<FrameNumber>& parents);

}  // namespace corosize
