#include "worker/tweaks/region.h"

#include <map>
#include <set>

#include "support/error.h"

namespace corosize {

using namespace clang;

namespace {

/// `fix` repeats itself, so the rest get their turn.
constexpr std::size_t kMaxAnchors = 48;
constexpr std::size_t kMaxSeeds = 6;

/// `regions` with `region` in place of those that it overlaps, or without it if it is there.
Regions toggled(Regions regions, const Region& region) {
  const bool isThere = llvm::is_contained(regions, &region);
  std::erase_if(regions, [&](const Region* other) { return other->span.overlaps(region.span); });
  if (!isThere) regions.push_back(&region);
  return regions;
}

}  // namespace

RegionSearch::RegionSearch(const Subject& subject, llvm::BitVector gone)
    : subject_(subject), present_(std::move(gone)) {
  present_.flip();
  for (const Placement& placement : subject.placements)
    offsets_.push_back(subject.text.offsetOf(placement.occupant.call.value_or(placement.occupant.location)));
  for (const Stmt* stmt : subject.outline.order())
    if (const auto* braces = dyn_cast<CompoundStmt>(stmt); braces && !braces->body_empty())
      if (auto block = llvm::expectedToOptional(blockOf(*braces, subject))) blocks_.push_back(std::move(*block));
}

/// The statement's neighbours that declare nothing and do not wait or jump, up to the outermost that hold bytes. One
/// lambda around them reads better than one each.
Range RegionSearch::runAround(const Block& block, unsigned index) const {
  const auto joins = [&](unsigned at) {
    return !isa<DeclStmt>(block.statements[at]) && !containsSuspension(block.statements[at]) && !block.isLabelled(at) &&
           exitsOf({block, at, at + 1}).empty();
  };
  const auto holdsBytes = [&](unsigned at) { return occupantsOf({{block, at, at + 1}}).any(); };
  Range run{block, index, index + 1};
  if (!joins(index)) return run;
  for (unsigned at = index; at > 0 && joins(at - 1); --at)
    if (holdsBytes(at - 1)) run.first = at - 1;
  for (unsigned at = index + 1; at < block.spans.size() && joins(at); ++at)
    if (holdsBytes(at)) run.end = at + 1;
  return run;
}

std::vector<Enclosure> RegionSearch::rangesAround(unsigned offset, const Placement& placement) {
  const VarDecl* variable = placement.object ? subject_.object(*placement.object).variable : nullptr;
  std::vector<Enclosure> ranges;
  for (const Block& block : blocks_) {
    const unsigned first = block.indexAt(offset);
    if (first == block.spans.size() || !block.spans[first].contains(offset)) continue;
    Enclosure tight{{block, first, first + 1}, placement.object};
    if (variable && subject_.outline.declarationOf(variable) == block.statements[first])
      tight.range.end = std::max(first + 1, endOfUses(subject_, *variable, tight));
    // As far as its variables are needed, then as far as any that it declares is, and then to the end.
    while (!llvm::errorToBool(closeOver(subject_, tight, false))) {
      ranges.push_back(tight);
      if (tight.carried.empty()) break;
      for (const VarDecl* carried : tight.carried)
        tight.range.end = std::max(tight.range.end, endOfUses(subject_, *carried, tight));
    }
    if (const Range run = runAround(block, first); run.end - run.first > 1) ranges.push_back({run, placement.object});
    // The cases that follow are not this one's, unless it has declared something for them.
    Range rest = restBeforeJump(block, first);
    ranges.push_back({rest, placement.object});
    for (rest.end = first + 1; rest.end < block.spans.size() && !block.isLabelled(rest.end);) ++rest.end;
    if (rest.end == block.spans.size()) continue;
    if (rest.end > first + 1 && isa<BreakStmt>(block.statements[rest.end - 1])) --rest.end;
    if (rest.declarations().empty()) ranges.push_back({rest, placement.object});
  }
  return ranges;
}

llvm::BitVector RegionSearch::occupantsOf(const Enclosure& enclosure) const {
  llvm::BitVector inside(subject_.placements.size());
  for (const auto [index, placement] : llvm::enumerate(subject_.placements))
    inside[index] =
        present_[index] && offsets_[index] && enclosure.range.span().contains(*offsets_[index]) &&
        !isOverhead(placement.occupant.cause) &&
        !(placement.object && llvm::is_contained(enclosure.carried, subject_.object(*placement.object).variable));
  return inside;
}

void RegionSearch::collect(Bytes least, bool suspending, Planner plan) {
  std::vector<unsigned> anchors;
  for (const unsigned index : present_.set_bits())
    if (offsets_[index] && subject_.placements[index].occupant.size >= least) anchors.push_back(index);
  const auto sizeOf = [&](unsigned index) { return subject_.placements[index].occupant.size; };
  llvm::stable_sort(anchors, [&](unsigned a, unsigned b) { return sizeOf(a) > sizeOf(b); });
  anchors.resize(std::min(anchors.size(), kMaxAnchors));

  std::map<std::pair<unsigned, unsigned>, std::pair<std::size_t, Reason>> planned;  // A region, or why there is none.
  for (const unsigned anchor : anchors) {
    bool found = false;
    Reason why;
    for (const Enclosure& enclosure : rangesAround(*offsets_[anchor], subject_.placements[anchor])) {
      const Span span = enclosure.range.span();
      if (enclosure.range.suspends() != suspending) continue;
      const auto [at, isNew] = planned.try_emplace({span.begin, span.end}, regions_.size(), Reason());
      auto& [index, refused] = at->second;
      if (isNew) {
        Region region{span, occupantsOf(enclosure)};
        llvm::Error error = requireSingleEntry(enclosure.range, subject_);
        if (!error) error = plan(enclosure, region);
        if (error) refused = reasonOf(std::move(error));
        if (refused.empty()) regions_.push_back(std::move(region));
      }
      if (!refused.empty()) why = why.empty() || why.code() == Code::CannotCarry ? refused : why;
      if (!refused.empty() || !regions_[index].leaving[anchor]) continue;
      if (!std::exchange(found, true)) regions_[index].largest = std::max(regions_[index].largest, sizeOf(anchor));
    }
    if (!found && !why.empty() && !obstacle_) obstacle_ = {&subject_.placements[anchor], why};
  }
}

Bytes RegionSearch::slotBytes(const llvm::BitVector& placements) const {
  Bytes total = 0;
  Bytes largest = 0;
  unsigned slot = 0;
  for (const unsigned index : placements.set_bits()) {  // Those of a slot are adjacent.
    const Placement& placement = subject_.placements[index];
    if (std::exchange(slot, placement.slot) != placement.slot) total += std::exchange(largest, 0);
    largest = std::max(largest, placement.occupant.size);
  }
  return total + largest;
}

Bytes RegionSearch::bytesOf(const Region& region) const { return slotBytes(region.leaving); }

std::int64_t RegionSearch::savingOf(const Regions& regions) const {
  llvm::BitVector staying = present_;
  Bytes costs = 0;
  for (const Region* region : regions) {
    staying.reset(region->leaving);
    costs += region->cost;
  }
  return static_cast<std::int64_t>(slotBytes(present_) - slotBytes(staying)) - static_cast<std::int64_t>(costs);
}

Regions RegionSearch::choose(Bytes price, Judge worthOf) const {
  // Of two sets that are worth the same, the one that moves less text is the better.
  const auto scoreOf = [&](const Regions& regions) {
    const std::optional<std::int64_t> worth = regions.empty() ? 0 : worthOf(regions);
    std::tuple<bool, std::int64_t, std::int64_t> score{worth.has_value(), worth.value_or(savingOf(regions)), 0};
    for (const Region* region : regions) {
      std::get<1>(score) -= static_cast<std::int64_t>(price);
      std::get<2>(score) -= region->span.end - region->span.begin;
    }
    return score;
  };
  // No single step frees a shared slot, so each climb starts with every occupant down to some size moved.
  std::set<Bytes, std::greater<>> sizes;
  for (const Region& region : regions_) sizes.insert(region.largest);
  while (sizes.size() > kMaxSeeds) sizes.erase(std::prev(sizes.end(), 2));
  Regions best;
  for (const Bytes size : sizes) {
    Regions current;
    for (const Region& region : regions_)
      if (region.largest >= std::max<Bytes>(size, 1) &&
          llvm::none_of(current, [&](const Region* other) { return other->span.overlaps(region.span); }))
        current.push_back(&region);
    for (auto score = scoreOf(current);;) {
      const Regions before = current;
      for (const Region& region : regions_)
        if (Regions next = toggled(before, region); scoreOf(next) > score) {
          score = scoreOf(next);
          current = std::move(next);
        }
      if (current == before) break;
    }
    if (scoreOf(current) > scoreOf(best)) best = std::move(current);
  }
  llvm::sort(best, [](const Region* a, const Region* b) { return a->span.begin < b->span.begin; });
  return best;
}

void keepResults(const Subject& subject, bool computes, Region& region) {
  for (const auto [index, placement] : llvm::enumerate(subject.placements)) {
    const Object* object = placement.object ? &subject.object(*placement.object) : nullptr;
    const auto* exit = object && object->expr ? dyn_cast_or_null<CoreturnStmt>(object->statement) : nullptr;
    if (exit && exit->getOperand() && (!computes || object->expr->getEndLoc() == exit->getOperand()->getEndLoc()))
      region.leaving.reset(index);
  }
}

std::vector<unsigned> capturedBy(Span span, const Subject& subject) {
  std::vector<unsigned> captured;
  for (const auto [index, object] : llvm::enumerate(subject.analysis.body.objects))
    if (object.variable && subject.text.offsetOf(object.variable->getLocation()) < span.begin &&
        llvm::any_of(subject.mentionsOf(*object.variable), [&](unsigned at) { return span.contains(at); }))
      captured.push_back(index);
  return captured;
}

Bytes captureCost(Span span, const Subject& subject) {
  Bytes cost = subject.frame.pointerSize;  // For `this`, or for an empty closure.
  for (const unsigned index : capturedBy(span, subject)) {
    const bool isThere = llvm::any_of(subject.placements, [&](const Placement& p) { return p.object == index; });
    cost += subject.frame.pointerSize + (isThere ? 0 : subject.frame.objects[index].size);
  }
  return cost;
}

std::string linesOf(Span span, const Subject& subject) {
  const unsigned first = subject.lineOf(span.begin);
  const unsigned last = subject.lineOf(span.end - 1);
  return first == last ? text("line {0}", first) : text("lines {0} to {1}", first, last);
}

}  // namespace corosize
