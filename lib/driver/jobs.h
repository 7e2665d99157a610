// Analyses many units: from the cache where it can, and otherwise in worker processes.
#pragma once

#include <functional>
#include <optional>

#include "binary/built.h"
#include "driver/workers.h"
#include "model/report.h"
#include "worker/job.h"

namespace corosize {

struct RunOptions {
  WorkerLimits limits;
  std::string cacheDirectory;  ///< "" for no cache.
  Bytes cacheLimit = Bytes{512} << 20;
  std::function<void(Purpose, std::size_t done, std::size_t total)> progress = [](auto...) {};
  /// Told what the next jobs are for, and how many rounds of them are known to be left, these included.
  std::function<void(const std::string& step, std::size_t rounds)> expect = [](const auto&...) {};
  std::function<void(const std::string&)> inform = [](const std::string&) {};
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

struct Outcome {
  Report report;                             ///< If the unit failed, that is all that it says.
  std::optional<std::string> unparsedNames;  ///< Screening::names, if the job's depth is why it was not parsed.
  bool knowsCoroutines = true;
  enum { Cache, Source, Object } from = Source;
};

/// One report for each file. If it cannot be read, that is all that its report says.
llvm::Expected<std::vector<Report>> readBuiltFiles(const Arguments& paths, const BuiltContext& context,
                                                   const RunOptions& options);

/// One outcome for each job.
llvm::Expected<std::vector<Outcome>> runJobs(llvm::ArrayRef<Job> jobs, const std::string& root,
                                             const RunOptions& options);

}  // namespace corosize
