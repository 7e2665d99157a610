// Changes that shrink a frame.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/location.h"
#include "model/reason.h"
#include "support/bytes.h"

namespace corosize {

/// Replaces `length` bytes at `offset` of `begin.file`, which are those from `begin` up to `end`. Columns count bytes.
struct Edit {
  Location begin;
  Location end;
  unsigned offset = 0;
  unsigned length = 0;
  std::string original;
  std::string replacement;

  bool operator==(const Edit&) const = default;
};

enum class Safety {
  Safe,    ///< Proved to keep behaviour.
  Unsafe,  ///< See the doubts.
  Heap,    ///< Keeps behaviour, and adds an allocation.
  Split,   ///< Keeps behaviour, and adds a coroutine.
};

/// A fix says what it does to the thread's stack only if it takes this much out of a frame.
constexpr Bytes kLeastStackMove = 1024;

/// What a coroutine takes of the thread's stack.
struct StackUse {
  std::optional<Bytes> own;  ///< The larger of its start and its resumption; none if that was not measured.
  Bytes lambdas = 0;         ///< The most that one of its lambdas takes.

  auto operator<=>(const StackUse&) const = default;
};

/// A coroutine's share of the thread's stack. It has both figures or neither.
struct StackChange {
  std::optional<Bytes> before;
  std::optional<Bytes> after;
};

/// What a fix that allocates would add to a program that was measured.
struct Cost {
  bool isMeasured = false;
  Bytes bytes = 0;  ///< What the frames that were waiting would hold in the new allocations.
  std::uint64_t allocations = 0;

  void operator+=(const Cost& more) {
    *this = {isMeasured || more.isMeasured, bytes + more.bytes, allocations + more.allocations};
  }
};

/// Edits that were applied in memory and measured.
struct Fix {
  std::string title;
  Safety safety = Safety::Safe;
  std::vector<Reason> doubts;
  Bytes sizeBefore = 0;
  Bytes sizeAfter = 0;
  std::vector<Edit> edits;  ///< Sorted; they do not overlap.
  bool splits = false;      ///< It makes new coroutines, even where a doubt makes it unsafe.
  StackChange stack;
  Cost cost;
};

/// A message about a place.
struct Note {
  Location location;
  std::string message;
};

/// An object that an edit may move from the frame to the thread's stack.
struct Leaver {
  Location location;
  Bytes bytes = 0;
};

/// Untried ways to take one object out of a frame. They pass between processes, and are in no report.
struct Proposal {
  std::string object;         ///< Its name among the occupants,
  Location location;          ///< its place,
  Bytes bytes = 0;            ///< and its size.
  bool shares = false;        ///< It stays in the frame, and may come to share its slot.
  bool isSmall = false;       ///< It is worth an edit only where that gets the frame under a size class or its budget.
  std::string digest;         ///< Of the file that the edits are for.
  std::vector<Fix> variants;  ///< The plainest first; never empty. All are of one safety, and have no sizes.
  std::vector<Leaver> leavers;
  /// It is about statements, and `object` is empty. The objects from `location` up to `endLine` hold `bytes`.
  bool isRegion = false;
  unsigned endLine = 0;
  bool splits = false;    ///< It makes new coroutines, even where a doubt makes it unsafe.
  Bytes stackBefore = 0;  ///< The bytes of the coroutine's large objects that are on the stack already.
};

/// Adds a doubt that is new. All that the `library` table lacks stays one doubt, and the last.
void addDoubt(const Reason& doubt, std::vector<Reason>& doubts);

/// Whether it is a split that would be safe if the `library` table had more entries.
bool lacksOnlyEntries(const Proposal& proposal);

/// A fix must be proved in every instantiation and unit: keeps the variants that `others` has too, and as safe.
inline void keepCommonVariants(Proposal& proposal, const std::vector<Proposal>& others) {
  std::erase_if(proposal.variants, [&](const Fix& variant) {
    return std::ranges::none_of(others, [&](const Proposal& other) {
      return std::ranges::any_of(other.variants,
                                 [&](const Fix& v) { return v.safety == variant.safety && v.edits == variant.edits; });
    });
  });
}

/// Less than this is not worth changing code for, unless it gets the frame under a size class or its budget.
inline Bytes leastSaving(Bytes frameSize) { return std::max<Bytes>(64, frameSize / 64); }

}  // namespace corosize
