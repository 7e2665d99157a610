// What changed between two reports?
#pragma once

#include <set>

#include "diff/objects.h"

namespace corosize {

enum class ChangeKind {
  Grew,
  Appeared,
  Shrank,
  Vanished,
  Chain,  ///< Its own frame is the same size.
};
constexpr auto spellings(ChangeKind) { return std::array{"grew", "appeared", "shrank", "vanished", "chain"}; }

/// It points into the two reports. One of `before` and `after` is null if the coroutine appeared or vanished.
struct Change {
  ChangeKind kind = ChangeKind::Grew;
  const Coroutine* before = nullptr;
  const Coroutine* after = nullptr;
  std::vector<ObjectChange> objects;
  const Coroutine* mayHaveBeen = nullptr;  ///< A smaller one from which it may have grown, though that is not certain.

  const Coroutine& latest() const { return after ? *after : *before; }
};

struct Diff {
  struct Side {
    std::set<Toolchain> toolchains;
    std::size_t frames = 0;
    Bytes bytes = 0;
    bool approximate = false;
  };
  Side before;
  Side after;
  std::vector<Change> changes;  ///< By kind, the largest of each first.
  std::size_t unchanged = 0;
};

/// Compares the listed coroutines.
Diff diff(const Report& before, const Report& after);

/// In its peak or its allocations.
bool chainGrew(const Change& change);

/// The first call of a function that is now called more often than it was, if the chain grew.
const Call* newCall(const Change& change);

}  // namespace corosize
