// Advice where each branch ends by awaiting the same function, and each of those awaits has slots of its own.
//
//   if (a) { ...; co_await send(x); }         if (a) { ... }
//   else { ...; co_await send(y); }      =>   else { ... }
//                                             co_await send(a ? x : y);
//
// It is no fix: even awaits that are spelled alike can mean different things.
#include <map>

#include "worker/tweaks/tweak.h"

namespace corosize {

using namespace clang;

namespace {

/// The arms of a chain of `if` and `else`; none unless it ends in an `else`.
std::vector<const Stmt*> armsOf(const IfStmt* branch) {
  std::vector<const Stmt*> arms;
  for (; branch->getElse() && !branch->isConstexpr() && !branch->isConsteval();
       branch = cast<IfStmt>(branch->getElse())) {
    arms.push_back(branch->getThen());
    if (isa<IfStmt>(branch->getElse())) continue;
    arms.push_back(branch->getElse());
    return arms;
  }
  return {};
}

const Stmt* lastOf(const Stmt* arm) {
  const auto* block = dyn_cast<CompoundStmt>(arm);
  return block && !block->body_empty() ? block->body_back() : arm;
}

/// The function whose result the statement awaits.
const FunctionDecl* awaitedIn(const Stmt* last) {
  const auto* await =
      isa<Expr>(last) ? dyn_cast<CoawaitExpr>(cast<Expr>(last)->IgnoreUnlessSpelledInSource()) : nullptr;
  const auto call = await ? invocationOf(*await->getOperand()->IgnoreImplicit()) : std::nullopt;
  return call ? call->named : nullptr;
}

/// The bytes of the slots that only the last statements of `arms` use.
Bytes bytesOnlyFor(llvm::ArrayRef<const Stmt*> arms, const Subject& subject) {
  std::map<unsigned, std::pair<Bytes, Bytes>> slots;  // With them, and without.
  for (const Placement& placement : subject.placements) {
    const Stmt* statement = placement.object ? subject.object(*placement.object).statement : nullptr;
    auto& [with, without] = slots[placement.slot];
    with = std::max(with, placement.occupant.size);
    if (llvm::none_of(arms, [&](const Stmt* arm) { return lastOf(arm) == statement; }))
      without = std::max(without, placement.occupant.size);
  }
  Bytes bytes = 0;
  for (const auto& [with, without] : llvm::make_second_range(slots)) bytes += with - without;
  return bytes;
}

std::vector<Offer> mergeAwaits(const Subject& subject, const llvm::BitVector&, Remedies& remedies) {
  for (const Stmt* stmt : subject.outline.order()) {
    const auto* branch = dyn_cast<IfStmt>(stmt);
    if (!branch || !isa_and_nonnull<CompoundStmt>(subject.outline[stmt].parent)) continue;
    const std::vector<const Stmt*> arms = armsOf(branch);
    const auto waits = [&](const Stmt* arm) { return isa<Expr>(lastOf(arm)) && containsSuspension(lastOf(arm)); };
    if (arms.empty() || !llvm::all_of(arms, waits)) continue;
    const Bytes bytes = bytesOnlyFor(llvm::ArrayRef(arms).drop_front(), subject);
    const FunctionDecl* awaited = awaitedIn(lastOf(arms.front()));
    if (bytes >= leastSaving(0) && awaited &&
        llvm::all_of(arms, [&](const Stmt* arm) { return awaitedIn(lastOf(arm)) == awaited; }))
      remedies.advice.push_back({subject.naming.locate(branch->getBeginLoc()),
                                 reason(Code::MergeAwaits, subject.naming.locate(branch->getBeginLoc()).line,
                                        awaited->getNameAsString(), bytes)});
  }
  return {};
}

}  // namespace

extern const FrameTweak kMergeAwaits{mergeAwaits};

}  // namespace corosize
