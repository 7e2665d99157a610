// A whole project, or saved reports of its parts, as one report. Its chains are still to be computed.
#pragma once

#include "driver/jobs.h"

namespace corosize {

struct Selection {
  bool all = false;          ///< List coroutines of system headers too.
  std::string headerFilter;  ///< A regular expression. If given, it alone decides which headers' coroutines are listed.
  unsigned shard = 0;        ///< From 0.
  unsigned shards = 1;
  bool withCallers = false;  ///< Also parse the units that have no coroutine and may call one.

  bool withSystem() const { return all || !headerFilter.empty(); }
};

/// For surveys that take sizes from object files. Each one after the first reads none again.
struct ObjectUse {
  std::set<std::string> toParse;       ///< The names of the units that need their source.
  std::map<std::string, Report> read;  ///< By the object's path.
  std::set<std::string> unusable;      ///< The paths of those that are missing, stale or without sizes.
};

llvm::Expected<Report> surveyProject(const Project& project, const Selection& selection, const RunOptions& options,
                                     ObjectUse* objects = nullptr);

llvm::Expected<Report> surveyBuiltFiles(const Arguments& paths, const BuiltContext& context, const Selection& selection,
                                        const RunOptions& options);

/// Gives the listed coroutines their stack, at the cost of a whole compile of their units. One that fails is skipped.
llvm::Error addStacks(Report& report, const Project& project, const RunOptions& options);

/// What each report lists stays listed.
Report combineReports(std::vector<Report> reports, const Selection& selection);

}  // namespace corosize
