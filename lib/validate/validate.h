// Does the analysis agree with what a program really allocated?
#pragma once

#include "model/report.h"
#include "validate/measurement.h"

namespace corosize {

/// It points into the report and the measurement.
struct Comparison {
  const MeasuredFrame* measured = nullptr;
  const Coroutine* coroutine = nullptr;  ///< Null if the analysis does not have it.

  bool sizeMatches() const { return coroutine && coroutine->size == measured->size; }
  bool exceedsChain() const {
    return coroutine && coroutine->chain.bound == Bound::Complete &&
           measured->rootPeakBytes > coroutine->chain.peakBytes;
  }
  /// The most bytes that its frames held at once.
  Bytes weight() const;
};

struct Validation {
  std::vector<Comparison> comparisons;  ///< Heaviest first.
  std::vector<const Coroutine*> neverAllocated;
  std::size_t matching = 0;
  std::size_t exceeding = 0;
  Bytes peakBytes = 0;

  bool passed() const { return matching == comparisons.size() && exceeding == 0; }
};

Validation validate(const Report& report, const Measurement& measurement);

}  // namespace corosize
