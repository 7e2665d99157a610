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
#include "worker/tweaks/awaiting.h"
#include "worker/tweaks/child.h"
#include "worker/tweaks/proof.h"
#include "worker/tweaks/region.h"
#include "worker/tweaks/stack.h"
#include "worker/tweaks/tweak.h"

namespace corosize {

using namespace clang;

namespace {

constexpr Bytes kLeastObject = 16;
/// What one more allocation must save.
constexpr Bytes kPrice = 48;

/// Which doubts a search accepts. The first search that finds a split is the one that counts.
enum class Trust {
  Nothing,
  Table,  ///< That the `library` table lacks an entry.
  Everything,
};

class Splitter {
 public:
  explicit Splitter(const Subject& subject) : subject_(subject) {
    for (const auto [await, state] : llvm::zip(subject.analysis.body.suspensions, subject.frame.states)) {
      if (state.neverSuspends || state.kind == StateKind::Initial || state.kind == StateKind::Final) continue;
      const auto call = invocationOf(*await->getOperand()->IgnoreImplicit());
      if (const auto offset = subject.text.offsetOf(await->getKeywordLoc()); offset && !(call && isChild(call->callee)))
        waits_.push_back(*offset);
    }
    waiting_ = waitingIn(subject.body);
  }

  std::vector<Offer> run(const llvm::BitVector& gone, Remedies& remedies) const {
    if (waits_.size() < 2 || isChild(subject_.analysis.body.function)) return {};
    for (const Trust trust : {Trust::Nothing, Trust::Table, Trust::Everything}) {
      RegionSearch search(subject_, gone);
      search.collect(kLeastObject, /*suspending=*/true,
                     [&](const Enclosure& enclosure, Region& region) { return plan(enclosure, region, trust); });
      const Regions chosen = search.choose(kPrice, [&](const Regions& regions) { return worthOf(regions, search); });
      if (!chosen.empty()) {
        const Reason never = whyNeverSplit(subject_);
        if (never.empty()) return {offerOf(chosen, search)};
        remedies.refusals.push_back({subject_.naming.locate(subject_.text.at(chosen.front()->span.begin)),
                                     because(reason(Code::NotSplit, linesOf(chosen.front()->span, subject_)), never)});
        break;
      }
      if (const auto& obstacle = search.obstacle();
          trust == Trust::Everything && obstacle && obstacle->first->occupant.size >= leastSaving(0))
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

  /// How many measured frames were suspended in it.
  std::uint64_t waitingIn(Span span) const {
    std::set<unsigned> lines;
    std::uint64_t waiting = 0;
    for (const unsigned offset : waits_)
      if (span.contains(offset) && lines.insert(subject_.lineOf(offset)).second)
        waiting += subject_.waitingOn(subject_.lineOf(offset));
    return waiting;
  }

  Bytes bytesOfChild(const Region& region, const RegionSearch& search) const {
    return fixedBytes(subject_.frame) + search.bytesOf(region);
  }

  /// How far the bytes held fall, the new frames included, as a mean over the frames that were measured, or else over
  /// the places that wait. So a rare branch is worth more than all the code around it. The parent must still wait
  /// somewhere.
  std::optional<std::int64_t> worthOf(const Regions& regions, const RegionSearch& search) const {
    std::size_t moved = 0;
    Bytes added = 0;
    for (const Region* region : regions) {
      const std::uint64_t weight = waiting_ != 0 ? waitingIn(region->span) : waitsIn(region->span);
      moved += weight;
      added += weight * bytesOfChild(*region, search);
    }
    const std::uint64_t all = waiting_ != 0 ? waiting_ : waits_.size();
    const std::int64_t fall = search.savingOf(regions) - static_cast<std::int64_t>(added / all);
    return moved < all && fall > 0 ? std::optional(fall) : std::nullopt;
  }

  llvm::Error plan(const Enclosure& enclosure, Region& region, Trust trust) const {
    const Range& range = enclosure.range;
    if (waitsIn(region.span) == waits_.size()) return refusal(Code::WaitsNowhereElse);
    if (waitsIn(region.span) == 0) return refusal(Code::DoesNotWait);
    Cost cost{.isMeasured = !subject_.usage.lines.empty()};
    if (llvm::Error error = subject_.coldRunsOn(subject_.lineOf(region.span.begin)).moveInto(cost.allocations))
      return error;
    const bool passes = passesResult(range, subject_);
    auto doubts = proveChild(subject_, enclosure, passes);
    if (!doubts) return doubts.takeError();
    auto more = proveLambda(subject_, range.statements());
    if (!more) return more.takeError();
    llvm::append_range(*doubts, *more);
    if (subject_.count("decltype", region.span) != 0)
      doubts->push_back(reason(Code::SeenByDecltype, subject_.lineOf(region.span.begin)));
    requireNoNestingBetweenAwaits(subject_, range.statements(), region.span, /*becomesCoroutine=*/true, *doubts);
    if (llvm::Error error = proveAwaiting(subject_, range).moveInto(*more)) return error;
    llvm::append_range(*doubts, *more);
    if (!doubts->empty() && trust < (doubts->front().code() == Code::NotInLibrary ? Trust::Table : Trust::Everything))
      return refusal(doubts->front());
    if (llvm::Error error = writeChild(subject_, enclosure).moveInto(region.variants)) return error;
    for (Variant& variant : region.variants) std::tie(variant.doubts, variant.cost) = std::tie(*doubts, cost);
    keepResults(subject_, passes, region);

    // The parent holds the closure, the task and its awaiter.
    const QualType task = subject_.analysis.body.function->getReturnType();
    region.cost = captureCost(region.span, subject_) + 2 * subject_.naming.sizeOf(task);
    return llvm::Error::success();
  }

  Offer offerOf(const Regions& regions, const RegionSearch& search) const {
    // Named functions where there can be, then only lambdas, and then only the move that saves most.
    const Region* best = *llvm::max_element(
        regions, [&](const Region* a, const Region* b) { return search.savingOf({a}) < search.savingOf({b}); });
    Offer offer{{combine(regions, true, search)}, best->span, static_cast<Bytes>(search.savingOf(regions))};
    if (llvm::any_of(regions, [](const Region* region) { return region->variants.size() > 1; }))
      offer.variants.push_back(combine(regions, false, search));
    if (regions.size() > 1 && worthOf({best}, search)) offer.variants.push_back(combine({best}, false, search));
    return offer;
  }

  Variant combine(const Regions& regions, bool named, const RegionSearch& search) const {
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
      for (const Reason& doubt : part.doubts) addDoubt(doubt, all.doubts);
      all.cost += part.cost;
      all.cost.bytes += waitingIn(region->span) * bytesOfChild(*region, search);
      moved.push_back(linesOf(region->span, subject_));
      std::erase_if(left, [&](unsigned offset) { return region->span.contains(offset); });
    }
    std::vector<std::string> waits;
    waits.reserve(left.size());
    for (const unsigned offset : left) waits.push_back(text("line {0}", subject_.lineOf(offset)));
    waits.erase(llvm::unique(waits), waits.end());
    all.title = text(
        "move {0} into {1}: one more allocation each time that code runs, and the chain's peak does not fall; this "
        "frame is then smaller while it waits on {2}",
        llvm::join(moved, ", "), regions.size() == 1 ? "a coroutine of its own" : "coroutines of their own",
        llvm::join(waits, ", "));
    return all;
  }

  const Subject& subject_;
  std::vector<unsigned> waits_;  ///< Where it can suspend, but for the awaits that earlier splits have left.
  std::uint64_t waiting_ = 0;
};

std::vector<Offer> splitOff(const Subject& subject, const llvm::BitVector&, Remedies& remedies) {
  // It is tried only when nothing else is left to try, so it cannot count on another fix.
  return Splitter(subject).run(llvm::BitVector(subject.placements.size()), remedies);
}

}  // namespace

extern const FrameTweak kSplit{splitOff, /*splits=*/true};

}  // namespace corosize
