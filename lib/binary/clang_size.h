// What does a frame's allocation function receive? Clang's debug information rounds that up to the frame's alignment.
//
//   alignas(64) char bytes[70];   // 136 B are allocated, and the struct says 192
//
// The size is that of an IR struct: the end of the last member, rounded up to the alignment of the members' IR types.
// An optimised build also records the constant that is passed.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/DebugInfo/DWARF/DWARFDie.h>

#include "model/layout.h"

namespace corosize {

class ClangSizes {
 public:
  explicit ClangSizes(llvm::DWARFUnit& unit);

  /// Lowers the struct's size in `layout` to the allocated one, or else marks it as rounded.
  void unround(llvm::StringRef symbol, const llvm::DWARFDie& type, Layout& layout) const;

 private:
  llvm::StringMap<std::vector<llvm::DWARFDie>> parts_;  ///< The code of each function and its clones, by symbol.
};

}  // namespace corosize
