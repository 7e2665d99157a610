#include "worker/tasks/moments.h"

#include <set>

namespace corosize {

using namespace clang;

Moment momentAt(unsigned time, llvm::ArrayRef<Ownership> owners, const Outline& outline, bool isCoroutine) {
  Moment moment;
  for (const auto [index, owner] : llvm::enumerate(owners)) {
    if ((owner.detached && !owner.stored) || time < owner.from || time > owner.until) continue;
    const bool awaited = llvm::any_of(owner.awaits, [&](const Stmt* await) { return outline[await].end == time; });
    // What a plain function returns runs whenever its caller awaits it.
    (awaited || owner.started || !isCoroutine ? moment.running : moment.idle).push_back(index);
  }
  return moment;
}

std::vector<Moment> momentsOf(llvm::ArrayRef<Ownership> owners, const Outline& outline, bool isCoroutine) {
  std::set<unsigned> times;
  for (const Ownership& owner : owners) {
    if (owner.detached && !owner.stored) continue;
    if (!owner.awaitedAtOnce) times.insert(owner.from);
    for (const Stmt* await : owner.awaits) times.insert(outline[await].end);
  }
  std::vector<Moment> moments;
  moments.reserve(times.size());
  for (const unsigned time : times) moments.push_back(momentAt(time, owners, outline, isCoroutine));
  return moments;
}

void adoptArms(const Outline& outline, Calls& calls) {
  const std::vector<Arm>& arms = outline.arms();
  // A jump into an arm runs it after another.
  if (llvm::any_of(outline.order(), [&](const Stmt* stmt) { return isa<LabelStmt>(stmt) && outline[stmt].arm != 0; }))
    for (Call& call : calls.sites) call.arm = 0;
  std::vector<unsigned> numbers(arms.size());
  for (const Call& call : calls.sites)
    for (unsigned arm = call.arm; arm != 0 && numbers[arm] == 0; arm = arms[arm].parent) numbers[arm] = 1;
  for (unsigned arm = 1; arm < arms.size(); ++arm) {
    if (numbers[arm] == 0) continue;
    if (calls.arms.empty()) calls.arms.emplace_back();
    numbers[arm] = calls.arms.size();
    calls.arms.push_back({numbers[arms[arm].parent], arms[arm].branch});
  }
  for (Call& call : calls.sites) call.arm = numbers[call.arm];
}

}  // namespace corosize
