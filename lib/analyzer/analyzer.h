// A project that is open: the whole product as one object. A command parses its flags, calls this, and renders.
//
// It prints nothing. Progress, warnings and cancellation go through the callbacks of RunOptions.
#pragma once

#include "chain/survey.h"
#include "check/policy.h"
#include "fix/rewrite.h"
#include "project/database.h"
#include "tune/tune.h"
#include "validate/weigh.h"

namespace corosize {

/// What to analyse: sources, or else saved reports, or else built files.
struct Request {
  ProjectRequest project;
  Arguments from;
  Arguments binaries;
  Arguments debugDirectories;
  bool isDeclared = false;  ///< A build names every input. It makes a report of each unit, and merges all of them.
  bool built = false;       ///< Make use of what the build has left.
  Selection selection;
  RunOptions run;
  bool noCache = false;
  bool wholeProgram = false;
  std::string configFile;
  /// Those of the command line. Without any, the caller has no use for budgets, and a bad configuration is a warning.
  std::optional<Settings> budgets;
  Wording word = nullptr;

  bool hasSources() const { return from.empty() && binaries.empty(); }

  /// The checkout, or else the current directory.
  std::string rootWithoutSources() const;
};

struct CheckRequest {
  std::string baseline;  ///< Its path, or "".
  bool updatesBaseline = false;
  std::optional<bool> tracksAll;  ///< Otherwise it is as the baseline says.
  bool triesFixes = true;
  bool needsEveryUnit = false;  ///< The report is to be saved, so --built may leave out no unit.
};

/// What a check has kept out of the report.
struct Omissions {
  std::size_t accepted = 0;  ///< Findings that the baseline has.
  std::size_t units = 0;     ///< Those that --built has known to be good.
};

struct RewriteRequest {
  std::vector<Safety> kinds{Safety::Safe};
  Arguments only;  ///< Queries for lookUp(). With none, the frames that are over their budgets.
};

class Analyzer {
 public:
  using Wanted = llvm::function_ref<bool(const Coroutine&)>;

  /// Reads the database and the `library` table, and parses nothing.
  static llvm::Expected<Analyzer> open(Request request);

  /// Opens and analyses.
  static llvm::Expected<Analyzer> load(Request request);

  /// One saved report or built file, to which no configuration is applied.
  static llvm::Expected<Analyzer> loadAsSaved(const std::string& path);

  /// Fills in the report, with its chains, and the policy. It may be called again, as when `project.unsaved` has
  /// changed.
  llvm::Error analyze();

  /// Analyses, and gives the report the findings that the baseline does not accept.
  llvm::Expected<Omissions> check(const CheckRequest& request);

  /// The frames that NAME or FILE:LINE means: one definition, in each of its instantiations and layouts. The error
  /// lists the candidates if there are several definitions, or similar names if there is none.
  llvm::Expected<std::vector<const Coroutine*>> lookUp(llvm::StringRef query) const;

  /// Gives the coroutines their counts. Fixes and experiments are then weighed by those, and tried only where they
  /// matter.
  llvm::Error weigh(const Measurement& measurement);

  /// Whether it has a fiftieth of the bytes that were alive, or of those that were allocated.
  bool matters(const Coroutine& coroutine) const;

  /// Saved reports keep what they have, with a warning if that is nothing.
  llvm::Error addStacks();

  /// Gives the wanted coroutines their verified fixes, refusals and advice. Saved reports keep what they have.
  llvm::Error addFixes(Wanted wanted);

  /// Applies fixes in memory.
  llvm::Expected<Rewrite> shrink(const RewriteRequest& request);

  /// The same for the fix-its of one rule's findings, which it also adds to `fixed`.
  llvm::Expected<Rewrite> applyFixIts(llvm::StringRef rule, const Arguments& only, std::vector<Finding>& fixed);

  llvm::Expected<Tuning> tune();

  Project project;  ///< It has no units unless there are sources.
  std::string root;
  Report report;
  Policy policy;
  std::map<const Coroutine*, Bytes> acceptedSizes;  ///< After a check, those that its baseline has.

 private:
  class Check;

  explicit Analyzer(Request request) : request_(std::move(request)) {}
  llvm::Error survey();
  llvm::Error complete();
  bool hasEveryUnit() const;
  Workbench workbench() const;
  llvm::Error addProposals(Wanted wanted);
  llvm::Expected<std::vector<const Coroutine*>> lookUpAll(const Arguments& queries) const;

  Request request_;
  std::optional<Usage> usage_;
  Bytes liveBytes_ = 0;
  Bytes allocatedBytes_ = 0;
  std::set<std::string> skipped_;  ///< The units that a check has known to be good, and so has left out.
  /// What workers have proposed, which enters the report only
  /// for the coroutines whose fixes are asked for, so that no result depends on what the cache holds.
  std::map<std::tuple<Location, std::string, Bytes, Toolchain, Arguments>, Remedies> proposed_;
};

}  // namespace corosize
