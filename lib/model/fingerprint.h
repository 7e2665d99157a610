// What the compiler took a coroutine's text to mean, in a form that moving the text does not change.
//
// Each name, call, conversion and constant has a fingerprint. A fix that keeps the meaning keeps them all:
//
//   char buf[2048];                       [&] { char buf[2048]; ... }();
//   if (full) co_return sizeof buf;  =>   if (should_return) co_return sizeof buf;     // A member: the 2048 is gone.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <vector>

namespace corosize {

enum class Aspect {
  Name,          ///< A variable or a member that is named, or the type of a variable.
  Call,          ///< A function of the program's.
  LibraryCall,   ///< A standard or trivial one, of which a fix may add more.
  Conversion,    ///< One that no function makes.
  Constant,      ///< A literal or a `sizeof`.
  Line,          ///< One for each different line that `__LINE__` or a source location stands for.
  FunctionName,  ///< The function that `__func__` or a source location names.
  Await,         ///< The functions by which an await waits.
  // These are faults, which a fix may not add.
  Relocation,  ///< A lambda returns an object that can be copied on its way, and that may know its own address.
  Exceptions,  ///< An awaited child ends an exception otherwise than its parent.
  Nesting,     ///< A loop awaits a child that is started by a call, and whose end does not return to that call.
  GccFault,    ///< A coroutine with no variable of its own awaits in a condition, which GCC before 13 may never run.
};

struct Fingerprint {
  Aspect aspect = Aspect::Name;
  std::uint32_t hash = 0;
  unsigned count = 1;
  unsigned line = 0;  ///< Where it is first found.
};
using Fingerprints = std::vector<Fingerprint>;  ///< Sorted by aspect and hash, with each pair once.

/// Sorts them. Equal ones are counted together, or with `asUnion` the largest count is kept.
void gather(Fingerprints& fingerprints, bool asUnion = false);

/// The fingerprints that a rewrite has lost, and those that it has added and may not. A split calls more of the
/// program's functions, since it runs one more promise.
std::vector<Fingerprint> differences(const Fingerprints& before, const Fingerprints& after, bool splits);

}  // namespace corosize
