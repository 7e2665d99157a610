// What the runtime's frame meter wrote (docs/runtime.md), or `corosize inspect` (docs/inspect.md).
#pragma once

#include <llvm/Support/Error.h>

#include <string>
#include <vector>

#include <map>

#include "model/location.h"
#include "model/stack.h"
#include "support/bytes.h"

namespace corosize {

constexpr int kMeasurementVersion = 1;

struct Waiting {
  Location location;  ///< Line 0 is unknown.
  std::uint64_t count = 0;
  unsigned index = 0;
};

struct MeasuredFrame {
  std::string symbol;  ///< Empty if the program was stripped.
  std::string unit;    ///< The name of its source file, if other units may use the same symbol.
  std::string module;
  Bytes size = 0;  ///< 0 if the inspected program did not give it exactly.
  std::uint64_t allocations = 0;
  std::uint64_t peakAlive = 0;
  std::uint64_t rootTasks = 0;
  Bytes rootPeakBytes = 0;
  std::vector<Waiting> parked;  ///< As far as that is known.
  Bytes heapBytes = 0;
};

/// One function of a compiler's profile.
struct Profiled {
  std::string symbol;
  std::string unit;                   ///< The name of its source file, if other units may use the same symbol.
  std::vector<std::uint64_t> counts;  ///< The first is that of its calls. Only Clang has more.
  Location definition;                ///< Only GCC tells.
};

struct Measurement {
  bool hasLive = false;  ///< It says how many frames were alive.
  std::vector<Profiled> profile;
  std::map<Location, std::uint64_t> lineCounts;  ///< GCC's, by absolute path.
  Bytes resident = 0;
  std::vector<MeasuredFrame> frames;
  Bytes peakBytes = 0;
  std::uint64_t unrecorded = 0;
  std::vector<MeasuredFrame> elided;  ///< Those that lay inside other frames.
  std::vector<AsyncStack> stacks;
  std::vector<std::string> symbols;  ///< Of the frames of those.
  std::vector<std::string> notes;    ///< Each way in which it is not exact.
};

/// Each file is what `inspect` or the frame meter wrote, a .profdata file, or gcov's JSON. Profiles add up.
llvm::Expected<Measurement> readMeasurements(llvm::ArrayRef<std::string> paths);

/// Refuses one that could prove nothing: with no frames, or with no symbols.
llvm::Expected<Measurement> parseMeasurement(llvm::StringRef contents);

}  // namespace corosize
