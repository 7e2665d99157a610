// Which runs of statements should move out of a coroutine?
//
// A slot is freed only when all its occupants leave, and each move costs some bytes, so moves are chosen as a set. The
// frame's real layout says what a set would save. A trial then measures it.
#pragma once

#include <llvm/ADT/BitVector.h>

#include "worker/tweaks/enclosure.h"

namespace corosize {

struct Region {
  Span span;
  llvm::BitVector leaving;  ///< Of Subject::placements.
  Bytes cost = 0;           ///< What the move adds to the frame.
  Bytes largest = 0;        ///< The largest occupant for which it is the smallest region.
  Variants variants;
};
using Regions = std::vector<const Region*>;

class RegionSearch {
 public:
  /// `gone` are the placements that other fixes take out.
  RegionSearch(const Subject& subject, llvm::BitVector gone);

  /// Fills in the cost and variants of a move, and may add to what stays. The error says why it cannot be made.
  using Planner = llvm::function_ref<llvm::Error(const Enclosure&, Region&)>;

  /// For each occupant of `least` bytes, offers the ranges around it to `plan`, the smallest first: those that suspend,
  /// or else those that do not.
  void collect(Bytes least, bool suspending, Planner plan);

  /// What a set is worth in bytes, or nothing if it is not allowed.
  using Judge = llvm::function_ref<std::optional<std::int64_t>(const Regions&)>;

  /// The regions, in the order of the text, that are worth most if each must be worth `price`.
  Regions choose(Bytes price, Judge worthOf) const;

  /// It is negative if the costs are larger.
  std::int64_t savingOf(const Regions& regions) const;

  /// The slots that the region's occupants would take by themselves.
  Bytes bytesOf(const Region& region) const;

  /// Why the largest occupant that lies in a range, and in no region, has none.
  const std::optional<std::pair<const Placement*, Reason>>& obstacle() const { return obstacle_; }

 private:
  Range runAround(const Block& block, unsigned index) const;
  std::vector<Enclosure> rangesAround(unsigned offset, const Placement& placement);
  llvm::BitVector occupantsOf(const Enclosure& enclosure) const;
  Bytes slotBytes(const llvm::BitVector& placements) const;

  const Subject& subject_;
  llvm::BitVector present_;
  std::vector<std::optional<unsigned>> offsets_;
  std::vector<Block> blocks_;  ///< Inner ones first.
  std::vector<Region> regions_;
  std::optional<std::pair<const Placement*, Reason>> obstacle_;
};

/// A co_return is made again in the coroutine, so its objects do not leave. If moved code `computes` its value, only
/// that value stays.
void keepResults(const Subject& subject, bool computes, Region& region);

/// The coroutine's variables and parameters that are declared outside `span` and may be meant in it.
std::vector<unsigned> capturedBy(Span span, const Subject& subject);

/// What a closure over those takes in the frame, with those of them that would come into it for having an address.
Bytes captureCost(Span span, const Subject& subject);

/// ":12", or ":12 to :20".
std::string linesOf(Span span, const Subject& subject);

}  // namespace corosize
