// Which of a frame's objects have changed?
#pragma once

#include "model/identity.h"

namespace corosize {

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
