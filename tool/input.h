// INPUT: the options that say what to analyse and how, which most commands share.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "chain/survey.h"
#include "check/policy.h"
#include "fix/trial.h"
#include "project/database.h"
#include "render/remedies.h"
#include "tune/saved.h"
#include "validate/measurement.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace corosize {

struct Input {
  ProjectRequest project;
  Arguments from;
  Arguments binaries;
  Arguments debugDirectories;
  bool built = false;
  Selection selection;
  RunOptions run;
  bool noCache = false;
  bool wholeProgram = false;
  std::string configFile;
  std::optional<Settings> budgets;  ///< Those of the command line, if the command has budgets.
  std::string output;               ///< -o; "" for standard output.
  std::string colour = "auto";

  bool hasSources() const { return from.empty() && binaries.empty(); }
};

/// Adds the positional FILE... too, so add a command's own positional arguments first.
void addInputOptions(CLI::App& command, Input& input);

/// --binary and --built, which `help` describes.
void addBuiltOptions(CLI::App& command, Input& input, const std::string& help);

/// An option whose value is written as 4096, 4k or 4KiB.
CLI::Option* addSizeOption(CLI::App& command, const std::string& name, std::function<void(Bytes)> set,
                           const std::string& help);

struct Loaded {
  Report report;
  std::string root;
  Project project;  ///< It has no units with --from or --binary.
  RunOptions run;
  Policy policy;  ///< Only a command with budgets may rely on it: for the others, a bad configuration is a warning.
  std::set<std::string> skipped;  ///< The units that `check --built` has known to be good, and so has left out.
};

/// Stands in for the survey of a project. It gets all but the report and the policy, and fills in the report.
using Surveyor = llvm::function_ref<llvm::Error(Loaded&)>;

/// Analyses the project or merges the saved reports. Chains are filled in.
llvm::Expected<Loaded> load(const Input& input, Surveyor surveyor = nullptr);

/// One saved report or built file, to which no configuration is applied.
llvm::Expected<Loaded> loadAsSaved(const std::string& path);

llvm::Expected<Measurement> loadMeasurement(const std::string& path);

llvm::Expected<SavedTuning> loadTuning(const std::string& path);

/// The checkout, or else the current directory.
std::string rootWithoutSources(const Input& input);

/// Saved reports keep what they have, with a warning if that is nothing.
llvm::Error addStacks(const Input& input, Loaded& loaded);

/// For trying fixes. With no policy, the stack has its default limit.
Workbench workbenchFor(const Input& input, const Loaded& loaded, const Policy* policy);

/// Gives the wanted coroutines their verified fixes, refusals and advice. Saved reports keep what they have.
llvm::Error addFixes(const Input& input, Loaded& loaded, llvm::function_ref<bool(const Coroutine&)> wanted,
                     const Policy* policy = nullptr);

/// `asked` is whether the command was to try fixes. A saved report does not say whether they were.
FixSearch fixSearchOf(const Input& input, bool asked);

}  // namespace corosize
