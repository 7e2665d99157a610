#include "fix/stack.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace corosize {

std::vector<Proposal> proposalsWithin(Bytes limit, const Remedies& coroutine) {
  std::vector<Proposal> proposals = coroutine.proposals;
  std::set<Location> solved;
  std::set<Location> counted;
  Bytes used = proposals.empty() ? 0 : proposals.front().stackBefore;
  // The safe ones have the first claim.
  for (const Safety safety : {Safety::Safe, Safety::Unsafe})
    for (auto [proposal, original] : llvm::zip(proposals, coroutine.proposals)) {
      if (original.variants.front().safety != safety) continue;
      Bytes after = used;
      for (const Leaver& leaver : proposal.leavers) after += counted.contains(leaver.location) ? 0 : leaver.bytes;
      if (after == used || after <= limit) {
        used = after;
        for (const Leaver& leaver : proposal.leavers) counted.insert(leaver.location);
        if (safety == Safety::Safe && !proposal.shares) solved.insert(proposal.location);
        continue;
      }
      for (Fix& variant : proposal.variants) {
        variant.safety = Safety::Unsafe;
        variant.doubts.insert(variant.doubts.begin(), reason(Code::TooMuchStack, after, limit));
      }
    }
  std::erase_if(proposals, [&](const Proposal& proposal) {
    return proposal.variants.front().safety == Safety::Heap && solved.contains(proposal.location);
  });
  return proposals;
}

}  // namespace corosize
