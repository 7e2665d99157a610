// Which coroutine of an older analysis is which of a newer one, and which of its objects changed?
//
// Lines move, and a lambda's symbol changes when another is added above it, so neither is part of a coroutine's
// identity. Its file, its name and the contents of its frame are. Only a built file's frame goes by its symbol.
#pragma once

#include <map>

#include "model/report.h"

namespace corosize {

struct Snapshot {
  std::string file;
  std::string name;
  Toolchain toolchain;
  Bytes size = 0;
  std::map<std::string, Bytes> objects;  ///< Of several with one name, the second largest is "name #2".
  std::string id;                        ///< A short hash of its symbol.
  bool isBuilt = false;     ///< It is from a built file, which names it and its objects otherwise than the source does.
  bool isInternal = false;  ///< Another file may use its symbol. A baseline does not keep this.

  auto operator<=>(const Snapshot&) const = default;
};

std::string idOf(const Coroutine& coroutine);
Snapshot snapshotOf(const Coroutine& coroutine);

bool isLambda(const Snapshot& snapshot);

/// For each of `after`, the index of its predecessor in `before`. Of equally good successors, the first wins.
std::vector<std::optional<std::size_t>> findPredecessors(const std::vector<Snapshot>& before,
                                                         const std::vector<Snapshot>& after);

struct ObjectChange {
  std::string name;
  Bytes before = 0;   ///< 0 if it is new.
  Bytes after = 0;    ///< 0 if it is gone.
  Location location;  ///< In the coroutine where possible: an inlined local is placed at its call.
  std::optional<Cause> cause;
  std::optional<Member> member;  ///< Its largest.
};

/// Most growth first.
std::vector<ObjectChange> objectChanges(Snapshot before, const Coroutine& after);

/// "`buf` grew from 1024 B to 4096 B"
std::string describe(const ObjectChange& change);

}  // namespace corosize
