// What a running program did on each line of its coroutines. Fixes are weighed by it.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <map>

#include "model/fix.h"

namespace corosize {

/// The runs of a coroutine's lines, where the profile counts only its calls.
constexpr std::uint64_t kUncounted = UINT64_MAX;

struct LineUsage {
  std::uint64_t waiting = 0;          ///< Frames that were suspended here.
  std::optional<std::uint64_t> runs;  ///< From a profile: how often the code from here on ran.
};

struct Usage {
  std::map<Location, LineUsage> lines;  ///< With no columns.

  /// On the lines from `first` to `last`.
  std::uint64_t waitingOn(const Location& first, unsigned last) const;
  std::uint64_t waitingOn(const Location& line) const { return waitingOn(line, line.line); }

  /// Nothing if no profile covers the coroutine that is defined at `definition`.
  std::optional<std::uint64_t> runsOn(const Location& line, const Location& definition) const;

  /// With each line where `edits` put it.
  Usage after(llvm::ArrayRef<Edit> edits) const;

  std::string digest() const;
};

/// How Clang's profile counts a line: as the sum of some of its function's counters, less others.
struct CountedLine {
  unsigned line = 0;
  std::vector<unsigned> added;
  std::vector<unsigned> subtracted;
};

}  // namespace corosize
