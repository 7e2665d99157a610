// Move a branch, a case or a phase into a coroutine of its own. Its objects take bytes only while it runs.
//
//   co_await request();                     co_await request();
//   if (upgraded) {                         if (upgraded) {
//     Parser parser;                  =>      co_await [&]() __attribute__((noinline)) -> Task {
//     co_await parser.run();                    Parser parser;
//   }                                           co_await parser.run();
//                                             }();
//                                           }
#include <llvm/ADT/StringExtras.h>

#include "support/error.h"
#include "worker/tasks/contract.h"
#include "worker/tweaks/child.h"
#include "worker/tweaks/jumps.h"
#include "worker/tweaks/proof.h"
#include "worker/tweaks/region.h"
#include "worker/tweaks/tweak.h"

namespace corosize {

using namespace clang;

namespace {

constexpr Bytes kLeastObject = 16;
/// What one more allocation must save.
constexpr Bytes kPrice = 48;

class Splitter {
 public:
  explicit Splitter(const Subject& subject) : subject_(subject), contract_(*subject.analysis.body.function) {
    for (const auto [await, state] : llvm::zip(subject.analysis.body.suspensions, subject.frame.states)) {
      if (state.neverSuspends || state.kind == StateKind::Initial || state.kind == StateKind::Final) continue;
      const auto call = invocationOf(*await->getOperand()->IgnoreImplicit());
      if (const auto offset = subject.text.offsetOf(await->getKeywordLoc()); offset && !(call && isChild(call->callee)))
        waits_.push_back(*offset);
    }
  }

  std::vector<Offer> run(const llvm::BitVector& gone, Remedies& remedies) const {
    if (waits_.size() < 2 || isChild(subject_.analysis.body.function)) return {};
    for (const bool trusting : {false, true}) {
      RegionSearch search(subject_, gone);
      search.collect(kLeastObject, /*suspending=*/true,
                     [&](const Enclosure& enclosure, Region& region) { return plan(enclosure, region, trusting); });
      const Regions chosen = search.choose(kPrice, [&](const Regions& regions) { return worthOf(regions, search); });
      if (!chosen.empty() && contract_.obstacle.empty()) return {offerOf(chosen, search)};
      if (!chosen.empty()) {
        remedies.refusals.push_back(
            {subject_.naming.locate(subject_.text.at(chosen.front()->span.begin)),
             because(reason(Code::NotSplit, linesOf(chosen.front()->span, subject_)), contract_.obstacle)});
        break;
      }
      if (const auto& obstacle = search.obstacle();
          trusting && obstacle && obstacle->first->occupant.size >= leastSaving(0))
        remedies.refusals.push_back(
            {obstacle->first->occupant.location,
             because(reason(Code::StaysUnsplit, obstacle->first->occupant.name), obstacle->second)});
    }
    return {};
  }

 private:
  std::size_t waitsIn(Span span) const {
    return llvm::count_if(waits_, [&](unsigned offset) { return span.contains(offset); });
  }

  /// How far the bytes held fall, the new frames included, as a mean over the places that wait. So a rare branch is
  /// worth more than all the code around it. The parent must still wait somewhere.
  std::optional<std::int64_t> worthOf(const Regions& regions, const RegionSearch& search) const {
    std::size_t moved = 0;
    Bytes added = 0;
    for (const Region* region : regions) {
      moved += waitsIn(region->span);
      added += waitsIn(region->span) * (fixedBytes(subject_.frame) + search.bytesOf(*region));
    }
    const std::int64_t fall = search.savingOf(regions) - static_cast<std::int64_t>(added / waits_.size());
    return moved < waits_.size() && fall > 0 ? std::optional(fall) : std::nullopt;
  }

  llvm::Error plan(const Enclosure& enclosure, Region& region, bool trusting) const {
    const Range& range = enclosure.range;
    if (waitsIn(region.span) == waits_.size()) return refusal(Code::WaitsNowhereElse);
    if (waitsIn(region.span) == 0) return refusal(Code::DoesNotWait);
    auto doubts = proveScope(subject_, enclosure);
    if (!doubts) return doubts.takeError();
    auto more = proveLambda(subject_, range.statements());
    if (!more) return more.takeError();
    llvm::append_range(*doubts, *more);
    if (subject_.count("decltype", region.span) != 0)
      doubts->push_back(reason(Code::SeenByDecltype, subject_.lineOf(region.span.begin)));
    if (llvm::Error error = proveAwait(range, *doubts)) return error;
    if (!trusting && !doubts->empty()) return refusal(doubts->front());
    if (llvm::Error error = writeChild(subject_, enclosure).moveInto(region.variants)) return error;
    for (Variant& variant : region.variants) variant.doubts = *doubts;

    // The parent holds the closure, the task and its awaiter.
    const QualType task = subject_.analysis.body.function->getReturnType();
    region.cost = captureCost(region.span, subject_) + 2 * subject_.naming.sizeOf(task);
    return llvm::Error::success();
  }

  /// Whether awaiting the range does what running it did.
  llvm::Error proveAwait(const Range& range, Doubts& doubts) const {
    const unsigned line = subject_.lineOf(range.span().begin);
    for (const Stmt* at = range.block.stmt; at && !contract_.keepsExceptions; at = subject_.outline[at].parent)
      if (isa<CXXTryStmt>(at)) return refusal(Code::LeavesHandler, subject_.naming.locate(at->getBeginLoc()).line);
    if (!contract_.doubt.empty()) doubts.push_back(contract_.doubt);
    for (const CoroutineSuspendExpr* await : subject_.analysis.body.suspensions) {
      const auto offset = subject_.text.offsetOf(await->getKeywordLoc());
      if (!offset || !range.span().contains(*offset)) continue;
      if (isa<CoyieldExpr>(await)) return refusal(Code::Yields, subject_.lineOf(*offset));
      if (contract_.addressesItsCoroutine(*await)) {
        doubts.push_back(reason(Code::AwaitSeesCoroutine, subject_.lineOf(*offset)));
        break;
      }
    }
    if (contract_.checksCancellation && !startsWithAwait(range.statements(), range.span()))
      doubts.push_back(reason(Code::CancelsSooner, line));
    const Stmt* last = range.statements().back();
    const bool endsThere = isa<CoreturnStmt>(last) || endsTheBody(range, subject_) || isAwait(last);
    if (contract_.resumesThroughQueue && !(endsThere && llvm::all_of(exitsOf(range), llvm::IsaPred<CoreturnStmt>)))
      doubts.push_back(reason(Code::OthersRunFirst, subject_.lineOf(range.span().end - 1)));
    return llvm::Error::success();
  }

  /// `co_await x;`, `y = co_await x;`, `T y = co_await x;` or `co_return co_await x;`, for an `x` that can suspend.
  bool isAwait(const Stmt* stmt) const {
    if (const auto* declaration = dyn_cast<DeclStmt>(stmt)) {
      const auto* variable = declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
      stmt = variable ? variable->getInit() : nullptr;
    }
    if (const auto* exit = dyn_cast_or_null<CoreturnStmt>(stmt)) stmt = exit->getOperand();
    const auto* expr = dyn_cast_or_null<Expr>(stmt);
    if (expr) expr = expr->IgnoreUnlessSpelledInSource();
    if (const auto* assignment = dyn_cast_or_null<BinaryOperator>(expr); assignment && assignment->isAssignmentOp())
      expr = assignment->getRHS()->IgnoreUnlessSpelledInSource();
    const auto* await = dyn_cast_or_null<CoawaitExpr>(expr);
    return await && constantReadiness(*await, subject_.naming.ast()) != true;
  }

  /// Whether it only builds a value from constants and from what `span` declares, so that nobody misses it.
  bool isQuiet(const Stmt* stmt, Span span) const {
    if (const auto* await = dyn_cast<CoawaitExpr>(stmt)) return await->getOperand()->getType().isConstQualified();
    const auto* name = dyn_cast<DeclRefExpr>(stmt);
    const auto* conversion = dyn_cast<ImplicitCastExpr>(stmt);
    if (conversion && isa<DeclRefExpr>(conversion->getSubExpr()) &&
        (conversion->getType()->isArithmeticType() || conversion->getType().isConstQualified()))
      return true;
    if (name && isa<VarDecl, BindingDecl>(name->getDecl()))
      return name->getType().isConstQualified() || subject_.text.offsetOf(name->getDecl()->getLocation()) >= span.begin;
    const auto* call = dyn_cast<CallExpr>(stmt);
    const auto* method = call ? dyn_cast_or_null<CXXMethodDecl>(call->getDirectCallee()) : nullptr;
    return !isa<LambdaExpr, CXXThisExpr, CXXNewExpr, CXXThrowExpr, StmtExpr>(stmt) &&
           (!call || (method && method->isConst())) &&
           llvm::all_of(evaluatedChildren(*stmt), [&](const Stmt* child) { return isQuiet(child, span); });
  }

  /// Whether a cancelled task that stops in front of the statements would have stopped with nothing more done.
  bool startsWithAwait(llvm::ArrayRef<const Stmt*> statements, Span span) const {
    for (const Stmt* stmt : statements) {
      if (isAwait(stmt)) return true;
      if (const auto* block = dyn_cast<CompoundStmt>(stmt))
        return startsWithAwait(std::vector<const Stmt*>(block->body_begin(), block->body_end()), span);
      if (const auto* loop = dyn_cast<ForStmt>(stmt); loop && !loop->getInit() && !loop->getCond())
        return startsWithAwait(loop->getBody(), span);
      if (const auto* loop = dyn_cast<DoStmt>(stmt)) return startsWithAwait(loop->getBody(), span);
      if (const auto* loop = dyn_cast<WhileStmt>(stmt)) {
        const auto* always = dyn_cast<CXXBoolLiteralExpr>(loop->getCond());
        return always && always->getValue() && startsWithAwait(loop->getBody(), span);
      }
      if (!isa<DeclStmt, NullStmt>(stmt) || !isQuiet(stmt, span)) return false;
    }
    return false;
  }

  Offer offerOf(const Regions& regions, const RegionSearch& search) const {
    // Named functions where there can be, then only lambdas, and then only the move that saves most.
    const Region* best = *llvm::max_element(
        regions, [&](const Region* a, const Region* b) { return search.savingOf({a}) < search.savingOf({b}); });
    Offer offer{{combine(regions, true)}, best->span, static_cast<Bytes>(search.savingOf(regions))};
    if (llvm::any_of(regions, [](const Region* region) { return region->variants.size() > 1; }))
      offer.variants.push_back(combine(regions, false));
    if (regions.size() > 1 && worthOf({best}, search)) offer.variants.push_back(combine({best}, false));
    return offer;
  }

  Variant combine(const Regions& regions, bool named) const {
    Variant all;
    std::vector<std::string> moved;
    std::vector<unsigned> left = waits_;
    for (const Region* region : regions) {
      const Variant& part = named ? region->variants.front() : region->variants.back();
      for (const Edit& edit : part.edits) {
        // Functions and headers that go to one place become one edit.
        const auto same = llvm::find_if(all.edits, [&](const Edit& other) { return other.offset == edit.offset; });
        if (same == all.edits.end())
          all.edits.push_back(edit);
        else if (*same != edit)
          same->replacement += edit.replacement;
      }
      for (const Reason& doubt : part.doubts)
        if (!llvm::is_contained(all.doubts, doubt)) all.doubts.push_back(doubt);
      moved.push_back(linesOf(region->span, subject_));
      std::erase_if(left, [&](unsigned offset) { return region->span.contains(offset); });
    }
    std::vector<std::string> waits;
    waits.reserve(left.size());
    for (const unsigned offset : left) waits.push_back(text(":{0}", subject_.lineOf(offset)));
    waits.erase(llvm::unique(waits), waits.end());
    all.title = text(
        "move {0} into {1}: one more allocation each time that code runs, and the chain's peak does not fall; this "
        "frame then waits without those bytes on {2}",
        llvm::join(moved, ", "), regions.size() == 1 ? "a coroutine of its own" : "coroutines of their own",
        llvm::join(waits, ", "));
    return all;
  }

  const Subject& subject_;
  const Contract contract_;
  std::vector<unsigned> waits_;  ///< Where it can suspend, but for the awaits that earlier splits have left.
};

std::vector<Offer> splitOff(const Subject& subject, const llvm::BitVector&, Remedies& remedies) {
  // It is tried only when nothing else is left to try, so it cannot count on another fix.
  return Splitter(subject).run(llvm::BitVector(subject.placements.size()), remedies);
}

}  // namespace

extern const FrameTweak kSplit{splitOff, /*splits=*/true};

}  // namespace corosize
