#include "worker/frame/elisions.h"

namespace corosize {
namespace {

bool isAt(const Call& call, const Elision& elision) {
  return call.location.line == elision.call.line && call.location.column == elision.call.column;
}

}  // namespace

const Call* callOf(const Elision& elision, const Calls& calls, CallKind kind) {
  const auto score = [&](const Call& call) {
    const bool here = isAt(call, elision);
    const bool same = call.callee == elision.child;
    return call.kind == kind && (here || elision.call.line == 0) ? int{here} + int{same} : 0;
  };
  const auto best = llvm::max_element(calls.sites, [&](const Call& a, const Call& b) { return score(a) < score(b); });
  return best != calls.sites.end() && score(*best) != 0 ? &*best : nullptr;
}

void applyElisions(llvm::ArrayRef<Elision> elisions, bool isComplete, Calls& calls) {
  for (const Elision& elision : elisions) {
    const Call* found = elision.obstacle ? nullptr : callOf(elision, calls, CallKind::Allocated);
    if (!found || found->elements) continue;
    Call& call = calls.sites[found - calls.sites.data()];
    call.kind = CallKind::Elided;
    call.reason = {};
    // The optimiser has found out where a virtual call goes.
    if (std::exchange(call.dispatch, Dispatch::Direct) != Dispatch::Direct) call.callee = elision.child;
    call.candidates.clear();
  }
  // These two reasons say that the source has no obstacle: the first for an await with the attribute.
  for (Call& call : calls.sites) {
    const Code expected = call.reason.code();
    if (expected != Code::OptimiserDeclined && expected != Code::NotInlined) continue;
    if (!isComplete) call.reason = Code::OptimiserDeclined;
    for (const Elision& elision : elisions)
      if (elision.obstacle && isAt(call, elision) &&
          (elision.obstacle == Code::DestructionUnseen) == (expected == Code::NotInlined))
        call.reason = *elision.obstacle;
  }
}

}  // namespace corosize
