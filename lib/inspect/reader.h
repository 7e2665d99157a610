// Reads many small pieces of a target's memory with few calls, and only where it is resident.
#pragma once

#include "inspect/blocks.h"

namespace corosize {

class Reader {
 public:
  /// `resident` is in order.
  Reader(Memory& memory, llvm::ArrayRef<Extent> resident) : memory_(memory), resident_(resident) {}

  using Visitor = llvm::function_ref<void(std::size_t piece, Address first, llvm::ArrayRef<std::uint64_t> words)>;

  /// Shows the words of `count` pieces, whose addresses should go up. A piece may come in parts, or not at all.
  void read(std::size_t count, llvm::function_ref<Extent(std::size_t)> extentOf, Visitor visit);

  Bytes residentIn(Extent extent) const;

 private:
  Memory& memory_;
  llvm::ArrayRef<Extent> resident_;
};

}  // namespace corosize
