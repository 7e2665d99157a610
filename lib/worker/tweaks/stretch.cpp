// Move a stretch with no suspension out whole. Many small objects leave together, and most end no sooner.
//
//   co_await read();                  co_await read();
//   if (failed) {                     if (failed) {
//     Report report(id);        =>      [&]() __attribute__((noinline)) {
//     log(report.text() + why);           Report report(id);
//   }                                     log(report.text() + why);
//                                       }();
//                                     }
#include "support/error.h"
#include "worker/tweaks/jumps.h"
#include "worker/tweaks/region.h"
#include "worker/tweaks/tweak.h"
#include "worker/tweaks/wrap.h"

namespace corosize {

using namespace clang;

namespace {

constexpr Bytes kLeastObject = 8;
/// What one more lambda must save to be worth reading.
constexpr Bytes kPrice = 16;

bool isInSuspendingLoop(const Stmt* stmt, const Outline& outline) {
  for (const Stmt* loop = outline[stmt].loop; loop; loop = outline[loop].loop)
    if (containsSuspension(loop)) return true;
  return false;
}

llvm::Error plan(const Subject& subject, const Enclosure& enclosure, Region& region) {
  auto doubts = proveCall(subject, enclosure);
  if (!doubts) return doubts.takeError();
  auto variant = wrapInLambda(subject, enclosure, /*noInline=*/true);
  if (!variant) return variant.takeError();
  llvm::append_range(*doubts, variant->doubts);
  if (!doubts->empty()) return refusal(doubts->front());
  variant->title = text("move the code on {0} into a lambda", linesOf(region.span, subject));
  region.variants.push_back(std::move(*variant));
  keepResults(subject, returnsOperand(enclosure.range, subject), region);
  if (subject.model != FrameModel::Gcc && isInSuspendingLoop(enclosure.range.statements().front(), subject.outline))
    region.cost = captureCost(region.span, subject);
  return llvm::Error::success();
}

std::vector<Offer> moveStretches(const Subject& subject, const llvm::BitVector& gone, Remedies&) {
  RegionSearch search(subject, gone);
  search.collect(kLeastObject, /*suspending=*/false,
                 [&](const Enclosure& enclosure, Region& region) { return plan(subject, enclosure, region); });
  std::vector<Offer> offers;
  for (const Region* region : search.choose(kPrice, [&](const Regions& regions) { return search.savingOf(regions); }))
    offers.push_back({region->variants, region->span, search.bytesOf(*region)});
  return offers;
}

}  // namespace

extern const FrameTweak kMoveStretches{moveStretches};

}  // namespace corosize
