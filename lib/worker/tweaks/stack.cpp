#include "worker/tweaks/stack.h"

namespace corosize {

using namespace clang;

namespace {

/// Less than this is about what the calls themselves take of the stack, by which one coroutine resumes another.
constexpr Bytes kLeastToMatter = 256;

std::optional<unsigned> offsetOf(const Placement& placement, const Subject& subject) {
  if (isOverhead(placement.occupant.cause) || placement.occupant.cause == Cause::Spill) return std::nullopt;
  return subject.text.offsetOf(placement.occupant.call.value_or(placement.occupant.location));
}

/// The bytes that would move. An object whose scope has no suspension is a local like that of any function, which
/// compilers put on the stack whenever they can. So it is held to less: it may be there while unseen functions run.
struct Moved {
  Bytes all = 0;
  Bytes heldAcross = 0;
  llvm::DenseMap<unsigned, Bytes> slots;  ///< Objects that share one share the stack too.

  void add(const Placement& placement, const Subject& subject) {
    Bytes& counted = slots[placement.slot];
    all += placement.occupant.size - std::min(counted, placement.occupant.size);
    counted = std::max(counted, placement.occupant.size);
    if (placement.object && !subject.object(*placement.object).alive.empty()) heldAcross += placement.occupant.size;
  }
};

void judge(const Moved& moved, llvm::function_ref<NestedCall()> worstCall, const Subject& subject, Doubts& doubts) {
  if (moved.all < kLeastToMatter) return;
  const NestedCall call = worstCall();
  if (call.nesting == Nesting::None || (call.nesting == Nesting::Unseen && moved.heldAcross < kLeastToMatter)) return;
  doubts.push_back(reason(call.nesting == Nesting::Unseen ? Code::UnseenMayNest : Code::MayNest,
                          call.callee ? call.callee->getNameAsString() : "",
                          subject.naming.locate(call.where->getBeginLoc()).line, moved.all));
}

}  // namespace

bool mayShareStack(const Subject& subject) {
  // Under GCC braces save nothing, and whether a symmetric transfer is a tail call depends on what is inlined.
  return subject.model != FrameModel::Gcc && subject.activation().nesting == Nesting::None &&
         llvm::all_of(subject.varying, [](const VaryingCode& code) { return code.kind == VaryingCode::Macro; });
}

void requireNoNesting(const Subject& subject, llvm::ArrayRef<const Stmt*> code, Span span,
                      std::optional<unsigned> joining, Doubts& doubts) {
  Moved moved;
  for (const Placement& placement : subject.placements) {
    const auto offset = offsetOf(placement, subject);
    const bool isResult = placement.object && llvm::is_contained(code, subject.object(*placement.object).expr);
    if ((offset && span.contains(*offset) && !isResult) || (joining && placement.object == joining))
      moved.add(placement, subject);
  }
  judge(moved, [&] { return subject.callees.nestingIn(code); }, subject, doubts);
}

void requireNoNestingBetweenAwaits(const Subject& subject, llvm::ArrayRef<const Stmt*> code, Span span,
                                   bool becomesCoroutine, Doubts& doubts) {
  if (subject.model == FrameModel::Gcc) return;  // It keeps every local in some frame.
  std::vector<Span> loops;                       // Clang keeps what escapes in one that suspends.
  for (const Stmt* stmt : subject.outline.order())
    if (const auto whole = isLoop(*stmt) && containsSuspension(stmt) ? subject.text.statementSpan(*stmt) : std::nullopt;
        whole && (!becomesCoroutine || span.contains(whole->begin)))
      loops.push_back(*whole);
  const auto isInside = [&](unsigned suspension) {
    const auto offset = subject.text.offsetOf(subject.analysis.body.suspensions[suspension]->getKeywordLoc());
    return offset && span.contains(*offset);
  };
  Moved moved;
  for (const Placement& placement : subject.placements) {
    const auto offset = offsetOf(placement, subject);
    if (offset && span.contains(*offset) && placement.occupant.cause != Cause::ChildFrame &&
        llvm::none_of(loops, [&](Span loop) { return loop.contains(*offset); }) &&
        !(placement.object && llvm::any_of(subject.object(*placement.object).reserved, isInside)))
      moved.add(placement, subject);
  }
  judge(
      moved, [&] { return becomesCoroutine ? subject.callees.nestingIn(code) : subject.activation(); }, subject,
      doubts);
}

}  // namespace corosize
