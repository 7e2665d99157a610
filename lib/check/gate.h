// `check --built`: the verdict of a whole run, from a parse of only what has changed.
//
// A unit's verdict depends on the settings, on the entries for the files that it reads, on its own report, and on the
// reports of the units that its chains reach. Its seal is a hash of those, made when it passed. A unit whose inputs are
// as recorded has the recorded report, so only the others are parsed to work the seals out again. Then the units whose
// seals differ are judged, along with all that they reach. No time stamp and no object file plays a part.
#pragma once

#include "chain/survey.h"
#include "check/baseline.h"

namespace corosize {

class Gate {
 public:
  /// Scans each unit for the files that it reads.
  static llvm::Expected<Gate> open(const Project& project, const Selection& selection, const RunOptions& options,
                                   const Baseline& baseline, const std::string& configFile);

  /// The units that could have a finding, and those that they reach.
  llvm::Expected<Report> surveyChanges(const Baseline& baseline);
  /// The names of the units that it has left out.
  const std::set<std::string>& skipped() const { return skipped_; }
  /// How many it had to parse because their inputs are not as recorded.
  std::size_t changed() const { return changed_; }

  /// The whole project, of which record() can then be asked.
  llvm::Expected<Report> surveyAll();
  /// For a baseline with which that report has passed.
  UnitRecords record(const Baseline& baseline);

 private:
  using Names = std::set<std::string>;

  Gate(Project project, Selection selection, RunOptions options)
      : project_(std::move(project)), selection_(std::move(selection)), options_(std::move(options)) {}

  void readSettings(const Baseline& baseline, const std::string& configFile);
  std::string inputsOf(const std::string& unit, llvm::ArrayRef<std::string> also);
  std::map<std::string, std::string> sealsFor(const Baseline& baseline) const;
  llvm::Expected<Report> survey(llvm::function_ref<bool(const std::string&)> includes, const Selection& selection);
  Names unitsToJudge(const Baseline& baseline) const;
  Names readersOfUncertain(const Baseline& baseline, const Report& report) const;

  Project project_;
  Selection selection_;
  RunOptions options_;
  std::string settings_;
  bool needsWholeInputs_ = false;  ///< Some rule depends on more than a summary holds.
  bool linksEverything_ = false;   ///< The configuration names callees, so any unit may reach any other.

  std::map<std::string, std::string> commands_;  ///< By unit. One that cannot be scanned has none.
  std::map<std::string, Names> files_;           ///< By unit.
  std::map<std::string, std::string> contents_;  ///< The hash of each file.
  UnitRecords now_;
  Names idle_;  ///< The units that were parsed, and have nothing to judge.
  Names failed_;
  Names skipped_;
  std::size_t changed_ = 0;
};

}  // namespace corosize
