// Coroutines that await each other in a running program.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

#include "support/bytes.h"

namespace corosize {

using LabelList = std::vector<std::pair<std::string, std::string>>;

struct AsyncStack {
  std::vector<unsigned> frames;  ///< From the root to the leaf.
  LabelList labels;
  std::uint64_t count = 0;
  Bytes bytes = 0;  ///< A frame that several leaves share counts with one of them.
};

/// Those that differ only in their labels become one. The most bytes come first.
std::vector<AsyncStack> withoutLabels(llvm::ArrayRef<AsyncStack> stacks);

}  // namespace corosize
