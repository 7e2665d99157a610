#include "fix/propose.h"

#include <llvm/ADT/MapVector.h>

#include "fix/expression.h"
#include "fix/heap.h"
#include "fix/scope.h"
#include "model/error.h"
#include "project/inputs.h"

namespace corosize {
namespace {

/// `fix` repeats itself, so the rest get their turn.
constexpr std::size_t kMaxObjects = 32;
constexpr std::size_t kMaxVariants = 3;
constexpr Bytes kLeastForHeap = 256;

/// The safe variants if there are any, and otherwise the others.
void addProposal(Variants variants, const Occupant& occupant, bool onHeap, const std::string& digest,
                 Coroutine& coroutine) {
  if (llvm::any_of(variants, [](const Variant& v) { return v.doubts.empty(); }))
    std::erase_if(variants, [](const Variant& v) { return !v.doubts.empty(); });
  variants.resize(std::min(variants.size(), kMaxVariants));
  Proposal proposal{
      .object = occupant.name, .bytes = occupant.size, .shares = variants.front().shares, .digest = digest};
  for (Variant& variant : variants)
    proposal.variants.push_back({.title = std::move(variant.title),
                                 .safety = onHeap                   ? Safety::Heap
                                           : variant.doubts.empty() ? Safety::Safe
                                                                    : Safety::Unsafe,
                                 .doubts = std::move(variant.doubts),
                                 .edits = std::move(variant.edits)});
  coroutine.proposals.push_back(std::move(proposal));
}

/// A large object that only one arm of an `if` needs is paid for by every call.
void adviseOnBranch(const Subject& subject, const Placement& placement, Coroutine& coroutine) {
  const Outline& outline = subject.outline;
  const Occupant& occupant = placement.occupant;
  const clang::Stmt* arm = subject.object(*placement.object).statement;
  const auto isArm = [&](const clang::Stmt* stmt) {
    const auto* branch = llvm::dyn_cast_or_null<clang::IfStmt>(outline[stmt].parent);
    return branch && !branch->isConstexpr() && (stmt == branch->getThen() || stmt == branch->getElse());
  };
  while (arm && !isArm(arm)) arm = outline[arm].parent;
  const auto slot = llvm::find_if(coroutine.slots, [&](const Slot& s) {
    return s.occupants[0].location == occupant.location && s.occupants[0].name == occupant.name;
  });
  if (!arm || slot == coroutine.slots.end()) return;
  const Bytes saved = slot->size - (slot->occupants.size() > 1 ? slot->occupants[1].size : 0);
  if (saved * 2 < coroutine.size) return;
  coroutine.advice.push_back(
      {occupant.location,
       text("only the branch on :{0} needs `{1}`; as a coroutine of its own, it would take {2} B of {3} B out of "
            "this frame and cost an allocation only when it is taken",
            subject.naming.locate(arm->getBeginLoc()).line, occupant.name, saved, coroutine.size)});
}

}  // namespace

void propose(const Analysis& analysis, const SourceFrame& frame, const std::vector<Placement>& placements,
             FrameModel model, const Naming& naming, const clang::Preprocessor& preprocessor,
             llvm::ArrayRef<std::string> warnings, Coroutine& coroutine) {
  std::vector<const Placement*> large;
  for (const Placement& placement : placements)
    if (placement.occupant.size >= leastSaving(coroutine.size) / 4 && placement.occupant.size >= leastSaving(0) &&
        (placement.object ? frame.objects[*placement.object].kind != ObjectKind::Parameter
                          : placement.occupant.cause == Cause::Inlined && placement.occupant.call))
      large.push_back(&placement);
  llvm::stable_sort(large, [](const Placement* a, const Placement* b) {
    return std::pair(a->occupant.needed.empty(), a->occupant.size) >
           std::pair(b->occupant.needed.empty(), b->occupant.size);
  });
  large.resize(std::min(large.size(), kMaxObjects));
  if (large.empty() || coroutine.system || coroutine.approximate || !coroutine.allocates) return;
  const clang::Stmt* body = writtenBodyOf(*analysis.body.function);
  if (body->getBeginLoc().isMacroID() || body->getEndLoc().isMacroID()) {
    coroutine.refusals.push_back({coroutine.location, "its body is written inside a macro"});
    return;
  }

  Subject subject(analysis, frame, model, naming, preprocessor);
  subject.avoidsShadowing = llvm::any_of(warnings, [](llvm::StringRef flag) {
    return flag == "-Weverything" || (flag.contains("shadow") && !flag.starts_with("-Wno-"));
  });
  const std::string digest = hashContents(subject.text.whole());
  for (const Placement* placement : large) {
    const Occupant& occupant = placement->occupant;
    const Object* object = placement->object ? &subject.object(*placement->object) : nullptr;
    const bool isLocal = object && object->kind == ObjectKind::Local;
    if (object && !isLocal && frame.objects[*placement->object].need > Need::Destructor) continue;
    llvm::Expected<Variants> variants = !object   ? stopInlining(subject, *occupant.call, occupant.name)
                                        : isLocal ? narrowScope(subject, *placement->object)
                                                  : isolateTemporary(subject, *placement->object);
    const bool movable = variants && !variants->front().shares &&
                         llvm::any_of(*variants, [](const Variant& v) { return v.doubts.empty(); });
    if (variants)
      addProposal(std::move(*variants), occupant, false, digest, coroutine);
    else if (occupant.cause == Cause::UsedAfter || occupant.size * 20 < coroutine.size)
      llvm::consumeError(variants.takeError());
    else
      coroutine.refusals.push_back(
          {occupant.call.value_or(occupant.location),
           text("`{0}` stays: {1}", occupant.name,
                occupant.cause == Cause::Borrowed ? (llvm::consumeError(variants.takeError()), occupant.detail)
                                                  : llvm::toString(variants.takeError()))});
    if (!isLocal || movable || occupant.size < kLeastForHeap) continue;
    if (!occupant.needed.empty()) adviseOnBranch(subject, *placement, coroutine);
    if (auto onHeap =
            object->variable ? llvm::expectedToOptional(moveToHeap(subject, *placement->object)) : std::nullopt)
      addProposal(std::move(*onHeap), occupant, true, digest, coroutine);
  }
}

}  // namespace corosize
