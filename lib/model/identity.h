// Is this the same coroutine? Every command asks here, whatever lies between the two: a commit, an edit, or a build.
//
// Lines move, and a lambda's symbol changes when another is added above it. A size is no evidence either, since
// growth is what a comparison is to find. So names, the tokens of the body and the objects' names come first.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <map>

#include "model/report.h"

namespace corosize {

/// All of these that one function holds have one name.
bool isLambda(llvm::StringRef name);

/// Whether it is a lambda, lies in one, or has one among its template arguments.
bool mentionsLambda(llvm::StringRef name);

// Across commits.

/// What is kept of a coroutine, to find it again.
struct Snapshot {
  std::string file;
  std::string name;
  Toolchain toolchain;
  Bytes size = 0;
  std::map<std::string, Bytes> objects;  ///< Of several with one name, the second largest is "name #2".
  std::string id;                        ///< A short hash of its symbol.
  std::string digest;                    ///< A built file gives none, nor does an old baseline.
  std::vector<std::string> units;
  bool isBuilt = false;     ///< It is from a built file, which names it and its objects otherwise than the source does.
  bool isInternal = false;  ///< Another file may use its symbol. A baseline does not keep this.

  auto operator<=>(const Snapshot&) const = default;
};

std::string idOf(const Definition& function);
Snapshot snapshotOf(const Coroutine& coroutine);
Snapshot snapshotOf(const PlainFunction& function);

/// By their names in a snapshot. Register values have no names that last, so they count as one object.
std::map<std::string, Occupant> objectsOf(const Coroutine& coroutine);

/// Indices into the older snapshots.
struct Lineage {
  std::optional<std::size_t> same;
  /// Others that it may have been, smallest first: itself as its units had it, or else coroutines that are gone.
  std::vector<std::size_t> others;
};

/// One for each of `after`.
std::vector<Lineage> findLineages(llvm::ArrayRef<Snapshot> before, llvm::ArrayRef<Snapshot> after);

// Across an edit or a change of flags.

/// Which of `nearby`, the coroutines at the place where `frame` should be now, it has become. Of several that fit
/// equally, the first. Null if none fits.
const Coroutine* successorAmong(llvm::ArrayRef<const Coroutine*> nearby, const Coroutine& frame);

// Between a report and a program. `namesakes` have the symbol that the program gives.

/// Null unless exactly one agrees with what the program's debug information says of `built`.
const Coroutine* counterpartOf(const Coroutine& built, const Report& report);

/// The likeliest for a frame that a run has measured. `unit` may be empty.
const Coroutine* counterpartAmong(std::vector<const Coroutine*> namesakes, llvm::StringRef unit, Bytes size);

}  // namespace corosize
