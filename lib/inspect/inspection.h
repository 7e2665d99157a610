// Which frames fill a running program? docs/scans.md has the method, and docs/json.md describes each field.
#pragma once

#include <map>

#include "binary/built.h"
#include "inspect/allocator.h"
#include "model/report.h"
#include "model/stack.h"
#include "validate/measurement.h"

namespace corosize {

struct Parked {
  unsigned index = 0;
  Location location;  ///< Line 0 is unknown.
  std::uint64_t count = 0;
};

struct LiveFrames {
  Coroutine coroutine;  ///< Its size is 0 if nothing gives that.
  std::vector<std::string> folded;
  std::uint64_t count = 0;      ///< Those that are allocations of their own,
  std::uint64_t uncertain = 0;  ///< of which these may have been freed.
  std::uint64_t elided = 0;     ///< Those inside other frames.
  std::vector<Parked> states;   ///< Of both kinds, the most first.
  std::vector<Holding> heap;
  const Coroutine* analysed = nullptr;

  Bytes bytes() const { return count * coroutine.size; }

  /// Of its fixes that are proved, the one that frees most; or null.
  const Fix* bestFix() const;
  Bytes savingOf(const Fix* fix) const;
};

/// Where the process's bytes are.
struct ProcessBytes {
  Bytes resident = 0;
  Bytes residentFrames = 0;
  Bytes residentHeld = 0;
  Bytes heap = 0;    ///< The blocks of glibc's that are in use; 0 under another allocator.
  Bytes held = 0;    ///< What belongs to frames,
  Bytes shared = 0;  ///< and what they lead to and belongs to none.
};

struct ShownFrame {
  struct Value {
    std::string name;
    std::string text;
    bool isSure = true;  ///< Otherwise the variable may not be alive.
  };

  std::string name;
  std::uint64_t address = 0;
  Location place;
  Bytes size = 0;
  std::string awaited;  ///< The name of a child,
  Location awaitedAt;   ///< and where that waits.
  std::vector<Value> values;
  bool lacksNames = false;  ///< A report would name more of its variables.
};

struct Inspection {
  std::vector<LiveFrames> frames;  ///< Most bytes first,
  std::vector<AsyncStack> stacks;  ///< as are these, whose frames are indices into those.
  std::vector<ShownFrame> shown;
  ProcessBytes process;
  Allocator allocator = Allocator::Glibc;
  bool wasRunning = false;
  bool hasReport = false;
  bool isCore = false;
  std::vector<std::string> foldedAway;  ///< Coroutines whose frames, if any, are counted as another's.
  Bytes swapped = 0;
  Bytes unreadable = 0;      ///< Of writable memory that has contents, or that a core has left out.
  unsigned lostWalks = 0;    ///< Heaps of glibc's whose chunks do not add up.
  std::uint64_t copies = 0;  ///< What looked like a frame, and nothing points to.
  std::vector<std::pair<std::string, std::string>> unread;  ///< Files that may have coroutines, and the problem.
};

struct InspectOptions {
  Arguments binaries;  ///< The program, and then any libraries, in place of those that were mapped.
  BuiltContext context;
  bool stop = false;
  std::string show;  ///< As for showFrames(), or "".
};

/// For the coroutines of the report, how many frames there are and where those wait.
Measurement measurementOf(const Inspection& inspection);

/// `report` may be empty. The result points into it.
llvm::Expected<Inspection> inspect(Memory& memory, const InspectOptions& options, const Report& report);

}  // namespace corosize
