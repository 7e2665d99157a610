// Analyses many units: from the cache where it can, and otherwise in worker processes.
#pragma once

#include <functional>
#include <optional>

#include "model/report.h"
#include "project/files.h"
#include "project/unit.h"
#include "project/workers.h"

namespace corosize {

struct RunOptions {
  WorkerLimits limits;
  std::string cacheDirectory;  ///< "" for no cache.
  Bytes cacheLimit = Bytes{512} << 20;
  std::function<void(std::size_t done, std::size_t total)> progress = [](std::size_t, std::size_t) {};
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

enum class Depth {
  Always,  ///< Parse the unit.
  IfAny,   ///< Parse it if any of its files knows of coroutines.
  IfOwn,   ///< Parse it if a file that is no system header can define one.
};

struct Job {
  Unit unit;
  Overlay overlay;
  Depth depth = Depth::Always;
  bool withSystem = false;  ///< Also measure the coroutines of system headers that are on no chain of the others.
};

struct Outcome {
  Report report;                             ///< If the unit failed, that is all that it says.
  std::optional<std::string> unparsedNames;  ///< Screening::names, if Depth::IfOwn is why it was not parsed.
};

/// One outcome for each job.
llvm::Expected<std::vector<Outcome>> runJobs(llvm::ArrayRef<Job> jobs, const std::string& root,
                                             const RunOptions& options);

}  // namespace corosize
