// A whole project, or saved reports of its parts, as one report. Its chains are still to be computed.
#pragma once

#include "driver/jobs.h"

namespace corosize {

struct Selection {
  bool all = false;          ///< List coroutines of system headers too.
  std::string headerFilter;  ///< A regular expression. If given, it alone decides which headers' coroutines are listed.
  unsigned shard = 0;        ///< From 0.
  unsigned shards = 1;
  bool isPartial = false;  ///< The project has other units, as it has for a shard, whose reports are merged with this.
  bool withVendored = false;   ///< Also measure the coroutines of the system headers under the project's root.
  bool withEveryUnit = false;  ///< Parse each unit, whether or not anything calls it.
  bool withProposals = false;  ///< As for Job::proposes.
  /// Whether to parse the units that have no coroutine and may call one, given the report of the others.
  std::function<bool(const Report&)> withCallers = [](const Report&) { return false; };

  bool withSystem() const { return all || !headerFilter.empty(); }
};

struct SurveyHooks {
  /// If it is set, sizes come from object files where they can, and this gets the paths of those that do not serve.
  std::set<std::string>* unusableObjects = nullptr;
  std::function<void(const Unit&, const Report&)> onParsed = [](const Unit&, const Report&) {};
};

llvm::Expected<Report> surveyProject(const Project& project, const Selection& selection, const RunOptions& options,
                                     const SurveyHooks& hooks = {});

llvm::Expected<Report> surveyBuiltFiles(const Arguments& paths, const BuiltContext& context, const Selection& selection,
                                        const RunOptions& options);

/// Gives the listed coroutines their stack, at the cost of a whole compile of their units. One that fails is skipped.
llvm::Error addStacks(Report& report, const Project& project, const RunOptions& options);

/// What each report lists stays listed.
Report combineReports(std::vector<Report> reports, const Selection& selection);

}  // namespace corosize
