#include "model/stack.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace corosize {

void addHolding(const Holding& holding, std::vector<Holding>& holdings) {
  const auto same = llvm::find_if(holdings, [&](const Holding& other) { return other.variable == holding.variable; });
  if (same == holdings.end()) {
    holdings.push_back(holding);
  } else {
    const Bytes before = same->bytes;
    const Bytes memberBefore = same->memberBytes;
    if (same->member == holding.member) same->memberBytes += holding.memberBytes;
    if (same->member != holding.member && holding.memberBytes > memberBefore) *same = holding;
    if (same->type.empty()) same->type = holding.type;
    same->bytes = before + holding.bytes;
  }
  llvm::stable_sort(holdings, [](const Holding& a, const Holding& b) { return a.bytes > b.bytes; });
}

Bytes bytesOf(llvm::ArrayRef<Holding> holdings) {
  Bytes bytes = 0;
  for (const Holding& holding : holdings) bytes += holding.bytes;
  return bytes;
}

std::vector<AsyncStack> withoutLabels(llvm::ArrayRef<AsyncStack> stacks) {
  std::map<std::pair<std::vector<unsigned>, std::vector<unsigned>>, AsyncStack> sums;
  for (const AsyncStack& stack : stacks) {
    AsyncStack& sum =
        sums.try_emplace({stack.frames, stack.lines}, AsyncStack{stack.frames, stack.lines}).first->second;
    sum.count += stack.count;
    sum.bytes += stack.bytes;
    for (const Holding& holding : stack.heap) addHolding(holding, sum.heap);
    if (sum.addresses.empty()) sum.addresses = stack.addresses;
  }
  std::vector<AsyncStack> merged;
  llvm::append_range(merged, llvm::make_second_range(sums));
  llvm::stable_sort(merged, [](const AsyncStack& a, const AsyncStack& b) { return a.totalBytes() > b.totalBytes(); });
  return merged;
}

}  // namespace corosize
