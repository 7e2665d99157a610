// Narrow the scope: end a variable after its last use, with braces where they work and a lambda where they do not.
//
//   char line[2048];               {
//   format(line);                    char line[2048];
//   puts(line);            =>        format(line);
//   co_await ready();                puts(line);
//                                  }
//                                  co_await ready();
#include "support/error.h"
#include "worker/tweaks/proof.h"
#include "worker/tweaks/stack.h"
#include "worker/tweaks/tweak.h"
#include "worker/tweaks/wrap.h"

namespace corosize {

using namespace clang;

namespace {

class Narrower {
 public:
  Narrower(const Subject& subject, unsigned object, const VarDecl& variable)
      : subject_(subject), object_(object), variable_(variable), name_(subject.frame.objects[object].name) {}

  llvm::Expected<Variants> run() && {
    const Stmt& declaration = *subject_.object(object_).statement;
    auto block = blockAround(declaration, subject_);
    if (!block) return block.takeError();
    const unsigned declared = block->indexAt(subject_.text.offsetOf(declaration.getBeginLoc()).value_or(0));
    if (declared == block->spans.size()) return refusal(Code::DeclaredInOtherFile);

    llvm::Expected<Move> move =
        subject_.object(object_).variable ? planMove(subject_, object_) : refusal(Code::UsedAcross);
    const Move* moved = move ? &*move : nullptr;
    const bool passesSuspension =
        moved && (moved->block.stmt != block->stmt ? containsSuspension(block->stmt)
                                                   : Range{*block, declared, moved->before}.suspends());
    if (passesSuspension && !restOf(moved->block, moved->before).suspends() && mayShareStack(subject_))
      keep(declareLater(subject_, *moved));
    if (!passesSuspension) tryFrom(*block, declared, nullptr);
    if (moved && (passesSuspension || !hasSafe())) tryFrom(moved->block, moved->before, moved);
    if (!hasSafe() && subject_.object(object_).variable) tryInLoop();
    if (!move) {
      const Reason why = reasonOf(move.takeError());
      if (refusal_.empty() ||
          (usedAcross_ && subject_.object(object_).reserved.size() > subject_.frame.objects[object_].needed.size() &&
           !llvm::is_contained({Code::UsedAcross, Code::InitialiserCannotMove}, why.code())))
        refusal_ = why;
    }
    if (variants_.empty()) return refusal(refusal_);
    return std::move(variants_);
  }

 private:
  /// A buffer that is declared outside a loop is often filled anew in each round. Nothing here can prove that.
  void tryInLoop() {
    const auto move = llvm::expectedToOptional(planMove(subject_, object_, /*intoLoops=*/true));
    if (!move || !move->entersLoop) return;
    const std::size_t before = variants_.size();
    tryFrom(move->block, move->before, &*move);
    for (Variant& variant : llvm::drop_begin(variants_, before))
      variant.doubts.insert(variant.doubts.begin(), reason(Code::MovesIntoLoop, name_));
  }

  static Range restOf(const Block& block, unsigned first) {
    return {block, first, static_cast<unsigned>(block.spans.size())};
  }

  bool hasSafe() const {
    return llvm::any_of(variants_, [](const Variant& variant) { return variant.doubts.empty(); });
  }

  void refuse(llvm::Error error) {
    const Reason why = reasonOf(std::move(error));
    if (refusal_.empty()) refusal_ = why;
  }

  void keep(llvm::Expected<Variant> variant, const std::string& title = "", const Doubts& doubts = {},
            bool shares = false) {
    if (!variant) return refuse(variant.takeError());
    if (!title.empty()) variant->title = title;
    variant->doubts.insert(variant->doubts.begin(), doubts.begin(), doubts.end());
    variant->shares = shares;
    variants_.push_back(std::move(*variant));
  }

  void tryFrom(const Block& block, unsigned first, const Move* move) {
    const bool inBlock = move || block.statements[first] == subject_.object(object_).statement;
    Enclosure tight{{block, first, first + 1}, object_, move};
    if (inBlock) tight.range.end = std::max(first + 1, endOfUses(subject_, variable_, tight));
    if (const unsigned last = tight.range.end - 1;
        last > first && !block.isLabelled(last) && !Range{block, first, last}.suspends())
      if (auto precomputed = precomputedAround(subject_, variable_, *block.statements[last]);
          precomputed && subject_.count("#", {block.spans[first].begin, precomputed->statement.end}) == 0) {
        Enclosure shorter{{block, first, last}, object_, move, {}, std::move(precomputed)};
        if (!llvm::errorToBool(closeOver(subject_, shorter, false)) && shorter.range.end == last)
          enclose(shorter, false);
      }
    const Enclosure whole{restBeforeJump(block, first), object_, move};
    if (llvm::Error error = closeOver(subject_, tight, false)) {
      refuse(std::move(error));
    } else {
      const bool toBlockEnd = tight.range.end >= whole.range.end;
      if (Enclosure careful = tight; !toBlockEnd && !llvm::errorToBool(closeOver(subject_, careful, true)) &&
                                     careful.carried.size() > tight.carried.size())
        enclose(careful, false);
      if (!hasSafe()) enclose(tight, toBlockEnd);
    }
    if (!hasSafe() && tight.range.end < whole.range.end && !whole.range.suspends()) enclose(whole, true);
  }

  void enclose(const Enclosure& enclosure, bool toBlockEnd) {
    const Range& range = enclosure.range;
    const bool suspends = range.suspends();
    const unsigned line = subject_.lineOf(range.span().end - 1);
    const bool suspendsLater = restOf(range.block, range.end).suspends();
    if (suspends && !(subject_.model == FrameModel::ClangOptimized && suspendsLater)) {
      usedAcross_ = true;
      return refuse(refusal(Code::UsedAcrossUpTo, line));
    }
    if (llvm::Error error = requireSingleEntry(range, subject_)) return refuse(std::move(error));
    auto doubts = proveScope(subject_, enclosure);
    if (!doubts) return refuse(doubts.takeError());

    // Clang keeps an object whose address escapes in a loop that suspends, whatever its scope. GCC keeps every one.
    const bool inLoop = subject_.object(object_).inSuspendingLoop;
    const bool bracesMayWork =
        !toBlockEnd && !enclosure.precomputed &&
        (suspends || (mayShareStack(subject_) && !(inLoop && subject_.frame.objects[object_].escapes)));
    if (suspends)
      requireNoNestingBetweenAwaits(subject_, range.statements(), range.span(), /*becomesCoroutine=*/false, *doubts);
    const std::string narrowed = text("end the scope of `{0}` on line {1}", name_, line);
    if (bracesMayWork) keep(wrapInBraces(subject_, enclosure), narrowed, *doubts, suspends);
    if (suspends) return;

    auto inLambda = proveCall(subject_, enclosure);
    if (!inLambda) return refuse(inLambda.takeError());
    const std::string title = text("move `{0}` and its uses up to line {1} into a lambda", name_, line);
    if (!(subject_.model == FrameModel::ClangOptimized && inLoop) && mayShareStack(subject_))
      keep(wrapInLambda(subject_, enclosure, false), title, *inLambda);
    keep(wrapInLambda(subject_, enclosure, true), title, *inLambda);
  }

  const Subject& subject_;
  unsigned object_;
  const VarDecl& variable_;
  const std::string& name_;
  Variants variants_;
  Reason refusal_;
  bool usedAcross_ = false;
};

llvm::Expected<Variants> narrowScope(const Subject& subject, const Placement& placement) {
  const unsigned index = *placement.object;
  const Object& object = subject.object(index);
  const auto* bound = dyn_cast_or_null<MaterializeTemporaryExpr>(object.expr);
  const VarDecl* variable = bound ? dyn_cast_or_null<VarDecl>(bound->getExtendingDecl()) : object.variable;
  if (!variable || !object.statement) return refusal(Code::NoDeclaration);
  return Narrower(subject, index, *variable).run();
}

}  // namespace

extern const Tweak kNarrowScope{isLocal, narrowScope};

}  // namespace corosize
