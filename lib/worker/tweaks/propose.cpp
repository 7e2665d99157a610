#include "worker/tweaks/propose.h"

#include <clang/AST/ASTContext.h>

#include <set>

#include "model/edits.h"
#include "support/error.h"
#include "support/inputs.h"
#include "support/table.h"
#include "worker/tweaks/tweak.h"

namespace corosize {

const Tweak* const kTweaks[] = {
    COROSIZE_ENTRY(Tweak, kNarrowScope),
    COROSIZE_ENTRY(Tweak, kIsolateTemporary),
    COROSIZE_ENTRY(Tweak, kStopInlining),
    COROSIZE_ENTRY(Tweak, kMoveToHeap),
};

const FrameTweak* const kFrameTweaks[] = {
    COROSIZE_ENTRY(FrameTweak, kMoveStretches),
    COROSIZE_ENTRY(FrameTweak, kMergeAwaits),
    COROSIZE_ENTRY(FrameTweak, kSplit),
};

namespace {

/// `fix` repeats itself, so the rest get their turn.
constexpr std::size_t kMaxObjects = 32;
constexpr std::size_t kMaxVariants = 3;
constexpr Bytes kLeastForBranch = 256;
constexpr Bytes kLeastSmall = 8;
constexpr std::size_t kMaxSmall = 6;

/// The bytes of the large variables and temporaries within `stmt`, those of lambdas included.
Bytes declaredBytes(const clang::Stmt* stmt, const Naming& naming, std::set<const void*>& seen) {
  if (!stmt || !seen.insert(stmt).second) return 0;
  const auto large = [&](clang::QualType type) {
    return naming.sizeOf(type) >= leastSaving(0) ? naming.sizeOf(type) : 0;
  };
  Bytes bytes = 0;
  if (const auto* declaration = llvm::dyn_cast<clang::DeclStmt>(stmt))
    for (const clang::Decl* decl : declaration->decls())
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl); variable && variable->hasLocalStorage())
        bytes += large(variable->getType());
  if (const auto* temporary = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(stmt))
    bytes += large(temporary->getType());
  for (const clang::Stmt* child : stmt->children()) bytes += declaredBytes(child, naming, seen);
  return bytes;
}

/// What earlier fixes, or the author, have put on the stack. Counting it keeps a second run from moving as much again.
Bytes bytesOnStack(const Subject& subject) {
  std::set<const void*> seen;
  Bytes bytes = declaredBytes(writtenBodyOf(*subject.analysis.body.function), subject.naming, seen);
  for (const auto [index, object] : llvm::enumerate(subject.frame.objects))
    if (object.kind != ObjectKind::Parameter && subject.isLarge(index)) bytes -= std::min(bytes, object.size);
  return bytes;
}

/// Whatever the frame holds of the text that the variants enclose or move.
std::vector<Leaver> leaversOf(llvm::ArrayRef<Variant> variants, const Subject& subject) {
  std::vector<Leaver> leavers;
  for (const Placement& placement : subject.placements) {
    const Location where = placement.occupant.call.value_or(placement.occupant.location);
    const auto covers = [&](const Edit& edit) { return edit.begin <= where && where < edit.end; };
    if (placement.occupant.size >= leastSaving(0) &&
        llvm::any_of(variants, [&](const Variant& v) { return !v.shares && llvm::any_of(v.edits, covers); }))
      leavers.push_back({where, placement.occupant.size});
  }
  return leavers;
}

/// The stack's limit cannot be checked for a size that another build sets.
void doubtUnknownSizes(Variants& variants, const Subject& subject) {
  for (Variant& variant : variants) {
    const std::vector<Leaver> leavers = leaversOf(variant, subject);
    if (llvm::any_of(subject.placements, [&](const Placement& placement) {
          const clang::VarDecl* variable = placement.object ? subject.object(*placement.object).variable : nullptr;
          return variable &&
                 llvm::any_of(leavers, [&](const Leaver& l) { return l.location == placement.occupant.location; }) &&
                 subject.variation.sizeDiffers(*variable, *subject.analysis.body.function);
        }))
      variant.doubts.emplace_back(Code::DeclarationMayDiffer);
  }
}

/// The safe variants if there are any, and otherwise the others. `proved` is what the first are called.
Proposal proposalOf(Variants variants, Safety proved, const Subject& subject) {
  if (llvm::any_of(variants, [](const Variant& v) { return v.doubts.empty(); }))
    std::erase_if(variants, [](const Variant& v) { return !v.doubts.empty(); });
  variants.resize(std::min(variants.size(), kMaxVariants));
  Proposal proposal{.shares = variants.front().shares,
                    .leavers = proved == Safety::Safe ? leaversOf(variants, subject) : std::vector<Leaver>(),
                    .splits = proved == Safety::Split};
  for (Variant& variant : variants) {
    normalize(variant.edits);
    proposal.variants.push_back({.title = std::move(variant.title),
                                 .safety = variant.doubts.empty() ? proved : Safety::Unsafe,
                                 .doubts = std::move(variant.doubts),
                                 .edits = std::move(variant.edits),
                                 .cost = variant.cost});
  }
  return proposal;
}

/// A large object that only one arm of an `if` needs is paid for by every call.
void adviseOnBranch(const Subject& subject, const Placement& placement, const Frame& coroutine, Remedies& remedies) {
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
  const auto waitsElsewhere = [&](const clang::Stmt* stmt) {
    return llvm::isa<clang::CoroutineSuspendExpr>(stmt) &&
           (outline[stmt].end < outline[arm].begin || outline[stmt].begin > outline[arm].end);
  };
  if (!arm || slot == coroutine.slots.end() || llvm::none_of(outline.order(), waitsElsewhere)) return;
  const Bytes saved = slot->size - (slot->occupants.size() > 1 ? slot->occupants[1].size : 0);
  if (saved * 2 < coroutine.size) return;
  remedies.advice.push_back(
      {occupant.location, reason(Code::SplitBranch, subject.naming.locate(arm->getBeginLoc()).line, occupant.name,
                                 saved, coroutine.size)});
}

/// An object on the heap still takes its bytes while it is alive.
llvm::Expected<Variants> withHeapCost(Variants variants, const Occupant& occupant, const Frame& joined,
                                      const Subject& subject) {
  Cost cost{.isMeasured = !subject.usage.lines.empty()};
  if (llvm::Error error = subject.coldRunsOn(occupant.location.line).moveInto(cost.allocations)) return error;
  std::set<unsigned> holding;
  std::set<unsigned> all;
  for (const auto [index, state] : llvm::enumerate(joined.states))
    if (subject.waitingOn(state.line) != 0 && all.insert(state.line).second && llvm::is_contained(occupant.held, index))
      holding.insert(state.line);
  if (!all.empty() && holding == all) return refusal(Code::HeldWhileWaiting);
  for (const unsigned line : holding) cost.bytes += subject.waitingOn(line) * occupant.size;
  for (Variant& variant : variants) variant.cost = cost;
  return variants;
}

/// Tries each fix that applies, and says whether a safe one takes it out. A refusal is kept where users would wonder.
bool proposeFor(const Subject& subject, const Placement& placement, const Frame& joined, Remedies& remedies) {
  const Occupant& occupant = placement.occupant;
  bool movable = false;
  for (const Tweak* tweak : kTweaks) {
    if (!tweak->applies(subject, placement)) continue;
    llvm::Expected<Variants> variants = tweak->propose(subject, placement);
    if (variants && tweak->usesHeap) variants = withHeapCost(std::move(*variants), occupant, joined, subject);
    if (variants) {
      if (!tweak->usesHeap) doubtUnknownSizes(*variants, subject);
      movable |= !tweak->usesHeap && !variants->front().shares &&
                 llvm::any_of(*variants, [](const Variant& v) { return v.doubts.empty(); });
      Proposal& proposal = remedies.proposals.emplace_back(
          proposalOf(std::move(*variants), tweak->usesHeap ? Safety::Heap : Safety::Safe, subject));
      std::tie(proposal.object, proposal.location, proposal.bytes) =
          std::tie(occupant.name, occupant.location, occupant.size);
      continue;
    }
    const Reason why = reasonOf(variants.takeError());
    const bool rowSaysWhy = occupant.cause == Cause::Borrowed || occupant.detail.code() == Code::SetAsideEarly;
    if (tweak->usesHeap && !movable && occupant.size * 5 >= joined.size)
      remedies.refusals.push_back({occupant.location, because(reason(Code::StaysOffHeap, occupant.name), why)});
    if (!tweak->usesHeap && occupant.cause != Cause::UsedAfter && occupant.size * 20 >= joined.size)
      remedies.refusals.push_back({occupant.call.value_or(occupant.location),
                                   because(reason(Code::Stays, occupant.name), rowSaysWhy ? occupant.detail : why)});
  }
  return movable;
}

/// Only what is safe, and with no refusals: few frames have a use for these.
void proposeSmall(const Subject& subject, const Placement& placement, Remedies& remedies) {
  const Occupant& occupant = placement.occupant;
  for (const Tweak* tweak : kTweaks) {
    if (tweak->usesHeap || !tweak->applies(subject, placement)) continue;
    std::optional<Variants> variants = llvm::expectedToOptional(tweak->propose(subject, placement));
    if (!variants) continue;
    doubtUnknownSizes(*variants, subject);
    Proposal proposal = proposalOf(std::move(*variants), Safety::Safe, subject);
    std::tie(proposal.object, proposal.location, proposal.bytes) =
        std::tie(occupant.name, occupant.location, occupant.size);
    proposal.isSmall = true;
    if (proposal.variants.front().safety == Safety::Safe && !proposal.shares)
      remedies.proposals.push_back(std::move(proposal));
  }
}

void proposeRegions(const Subject& subject, const llvm::BitVector& gone, Remedies& remedies) {
  for (const FrameTweak* tweak : kFrameTweaks)
    for (Offer& offer : tweak->propose(subject, gone, remedies)) {
      if (!tweak->splits) doubtUnknownSizes(offer.variants, subject);
      Proposal& proposal = remedies.proposals.emplace_back(
          proposalOf(std::move(offer.variants), tweak->splits ? Safety::Split : Safety::Safe, subject));
      proposal.isRegion = true;
      proposal.location = subject.naming.locate(subject.text.at(offer.span.begin));
      proposal.endLine = offer.span.end == 0 ? 0 : subject.lineOf(offer.span.end - 1);
      proposal.bytes = offer.bytes;
    }
}

/// Header, promise and parameters stay, whatever the body does.
Bytes bytesOfBody(const Frame& joined) {
  Bytes bytes = 0;
  for (const Slot& slot : joined.slots)
    if (const Cause cause = slot.occupants.front().cause; !isOverhead(cause) && cause != Cause::Parameter)
      bytes += slot.size;
  return bytes;
}

}  // namespace

Remedies propose(const Analysis& analysis, const SourceFrame& frame, const std::vector<Placement>& placements,
                 const Definition& coroutine, const Frame& joined, FixContext& fixContext) {
  std::vector<const Placement*> large;
  std::vector<const Placement*> small;
  for (const Placement& placement : placements) {
    const Occupant& occupant = placement.occupant;
    if (placement.object ? frame.objects[*placement.object].kind == ObjectKind::Parameter
                         : occupant.cause != Cause::Inlined || !occupant.call)
      continue;
    if (occupant.size >= leastSaving(joined.size) / 4 && occupant.size >= leastSaving(0))
      large.push_back(&placement);
    else if (occupant.size >= kLeastSmall && occupant.cause != Cause::Spill &&
             (occupant.needed.empty() || occupant.cause == Cause::Destructor))
      small.push_back(&placement);
  }
  for (auto [list, most] : {std::pair(&large, kMaxObjects), std::pair(&small, kMaxSmall)}) {
    llvm::stable_sort(*list, [](const Placement* a, const Placement* b) {
      return std::pair(a->occupant.needed.empty(), a->occupant.size) >
             std::pair(b->occupant.needed.empty(), b->occupant.size);
    });
    list->resize(std::min(list->size(), most));
  }
  if ((bytesOfBody(joined) < leastSaving(0) && small.empty()) || coroutine.system || joined.approximate ||
      !joined.allocates)
    return {};
  const clang::Stmt* body = writtenBodyOf(*analysis.body.function);
  if (body->getBeginLoc().isMacroID() || body->getEndLoc().isMacroID())
    return {.refusals = {{coroutine.location, Code::BodyInMacro}}};

  const Subject subject(analysis, frame, placements, fixContext);
  Remedies remedies;
  llvm::BitVector gone(placements.size());
  for (const Placement* placement : large)
    gone[placement - placements.data()] = proposeFor(subject, *placement, joined, remedies);
  for (const Placement* placement : small) proposeSmall(subject, *placement, remedies);
  proposeRegions(subject, gone, remedies);
  if (llvm::none_of(remedies.proposals, [](const Proposal& proposal) { return proposal.splits; }))
    for (const Placement* placement : large)
      if (isLocal(subject, *placement) && !gone[placement - placements.data()] && !placement->occupant.needed.empty() &&
          placement->occupant.size >= kLeastForBranch)
        adviseOnBranch(subject, *placement, joined, remedies);
  const std::string digest = hashContents(subject.text.whole());
  const Bytes stackBefore = bytesOnStack(subject);
  for (Proposal& proposal : remedies.proposals)
    std::tie(proposal.digest, proposal.stackBefore) = std::tie(digest, stackBefore);
  return remedies;
}

}  // namespace corosize
