#include "model/stack.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace corosize {

std::vector<AsyncStack> withoutLabels(llvm::ArrayRef<AsyncStack> stacks) {
  std::map<std::vector<unsigned>, AsyncStack> sums;
  for (const AsyncStack& stack : stacks) {
    AsyncStack& sum = sums.try_emplace(stack.frames, AsyncStack{stack.frames}).first->second;
    sum.count += stack.count;
    sum.bytes += stack.bytes;
  }
  std::vector<AsyncStack> merged;
  llvm::append_range(merged, llvm::make_second_range(sums));
  llvm::stable_sort(merged, [](const AsyncStack& a, const AsyncStack& b) { return a.bytes > b.bytes; });
  return merged;
}

}  // namespace corosize
