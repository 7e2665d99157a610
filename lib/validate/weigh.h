// A report, weighed by what a program did.
#pragma once

#include "validate/validate.h"

namespace corosize {

struct Weights {
  Usage usage;
  std::vector<const MeasuredFrame*> lacking;  ///< Live frames that the report lacks, or cannot tell apart.
};

/// Fills in `live`, `created` and `allocated`, and lists the coroutines that have any. Fails for a profile of other
/// code.
llvm::Expected<Weights> weigh(Report& report, const Measurement& measurement);

}  // namespace corosize
