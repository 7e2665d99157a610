#include "model/fingerprint.h"

#include <llvm/ADT/STLExtras.h>

namespace corosize {
namespace {

auto keyOf(const Fingerprint& one) { return std::pair(one.aspect, one.hash); }

unsigned countIn(const Fingerprints& all, const Fingerprint& wanted) {
  const auto found = llvm::partition_point(all, [&](const Fingerprint& one) { return keyOf(one) < keyOf(wanted); });
  return found != all.end() && keyOf(*found) == keyOf(wanted) ? found->count : 0;
}

}  // namespace

void gather(Fingerprints& fingerprints, bool asUnion) {
  llvm::stable_sort(fingerprints, [](const Fingerprint& a, const Fingerprint& b) { return keyOf(a) < keyOf(b); });
  Fingerprints distinct;
  for (const Fingerprint& one : fingerprints)
    if (distinct.empty() || keyOf(distinct.back()) != keyOf(one))
      distinct.push_back(one);
    else
      distinct.back().count = asUnion ? std::max(distinct.back().count, one.count) : distinct.back().count + one.count;
  fingerprints = std::move(distinct);
}

std::vector<Fingerprint> differences(const Fingerprints& before, const Fingerprints& after, bool splits) {
  const auto isFault = [](const Fingerprint& one) { return one.aspect >= Aspect::Relocation; };
  std::vector<Fingerprint> changed;
  for (const Fingerprint& one : before)
    if (!isFault(one) && countIn(after, one) < one.count) changed.push_back(one);
  for (const Fingerprint& one : after)
    if ((isFault(one) || (one.aspect == Aspect::Call && !splits)) && countIn(before, one) < one.count)
      changed.push_back({one.aspect, one.hash, one.count, /*line=*/0});  // Its line is one of the new text.
  return changed;
}

}  // namespace corosize
