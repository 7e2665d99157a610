// Keep the locals of an inlined function out of the frame.
//
//   helper();           =>   [&]() __attribute__((noinline)) { helper(); }();
//   int n = helper();   =>   int n = [&]() __attribute__((noinline)) { return helper(); }();
#include "worker/tweaks/expression.h"
#include "worker/tweaks/tweak.h"

namespace corosize {
namespace {

bool isInlinedLocal(const Subject&, const Placement& placement) {
  return placement.occupant.cause == Cause::Inlined && placement.occupant.call;
}

llvm::Expected<Variants> stopInlining(const Subject& subject, const Placement& placement) {
  const Location& call = *placement.occupant.call;
  for (const clang::Stmt* stmt : llvm::reverse(subject.outline.order()))
    if (const auto* expr = llvm::dyn_cast<clang::Expr>(stmt); expr && invocationOf(*expr) && !containsSuspension(expr))
      if (subject.naming.debugLocation(expr->getExprLoc()) == Location{"", call.line, call.column})
        return isolate(expr, /*mustNotInline=*/true, subject);
  return refusal(Code::ImplicitCall, placement.occupant.name);
}

}  // namespace

extern const Tweak kStopInlining{isInlinedLocal, stopInlining};

}  // namespace corosize
