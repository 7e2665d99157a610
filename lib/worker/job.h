// What a worker is asked to do.
#pragma once

#include <set>

#include "model/usage.h"
#include "project/unit.h"
#include "support/files.h"

namespace corosize {

enum class Depth {
  Always,  ///< Parse the unit.
  IfAny,   ///< Parse it if any of its files knows of coroutines.
  IfOwn,   ///< Parse it if a file that is no system header can define one.
  Calls,   ///< It knows nothing of coroutines. Parse it for what its functions call.
};

/// A worker does only what its job is for.
enum class Purpose {
  Sizes,        ///< The source is not analysed: each frame is one slot, and starts no other.
  Trial,        ///< Slots, calls and proposals, to judge an edit and to go on from it.
  Explanation,  ///< Slots, calls, and what chains and rules need.
  Stack,        ///< Only the unit's compiler runs. The result has a symbol and a stack for each function.
  Files,        ///< Only its directives are run. The result lists the files that it reads.
};

struct Job {
  Unit unit;
  Purpose purpose = Purpose::Explanation;
  Overlay overlay;
  Depth depth = Depth::Always;
  bool withSystem = false;        ///< Also measure the coroutines of system headers that are on no chain of the others.
  bool withVendored = false;      ///< The same, for those under the project's root.
  std::set<std::string> ignored;  ///< Names of coroutines that may be left out, which spares optimising their callees.
  std::set<std::string> wereLarge;  ///< Names of coroutines whose stack a trial measures, however small they are now.
  Usage usage;                      ///< What proposals are weighed by, if anything.
  bool proposes = false;      ///< Fixes may be asked for. A result in the cache that has no proposals will still do.
  bool mayUseObject = false;  ///< Unless the cache has a result, what the unit's object file says will do.
};

}  // namespace corosize
