// Runs each job in a process of its own, so that a crash, a hang or a runaway allocation costs one job.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <functional>
#include <string>

#include "support/bytes.h"

namespace corosize {

struct WorkerLimits {
  unsigned jobs = 1;
  unsigned seconds = 600;         ///< Per job; 0 means no limit.
  Bytes memory = Bytes{8} << 30;  ///< Per job; 0 means no limit.
  /// Asked ten times a second. Once it holds, the workers are killed and the run fails.
  std::function<bool()> isCancelled = [] { return false; };
  /// What to say of a crash, with {0} for how it went.
  const char* onCrash =
      "the compiler crashed on it {0}; exclude the unit, and report this if your own compiler builds it";
};

/// Starts `work(0)` to `work(count - 1)` in that order, each in a forked child, and calls `done` in this process as
/// each ends. An interrupt kills the children, removes their temporary files and then ends this process.
llvm::Error runInWorkers(std::size_t count, const WorkerLimits& limits,
                         llvm::function_ref<llvm::Expected<std::string>(std::size_t)> work,
                         llvm::function_ref<void(std::size_t, llvm::Expected<std::string>)> done);

}  // namespace corosize
