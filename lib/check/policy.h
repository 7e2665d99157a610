// What is asked of each coroutine: configuration files, the command line and comments, put together.
#pragma once

#include <map>
#include <set>

#include "model/report.h"
#include "project/config.h"
#include "project/unit.h"

namespace corosize {

constexpr Bytes kDefaultMaxFrame = 1024;

struct Limits {
  Bytes maxFrame = kDefaultMaxFrame;
  Bytes maxChain = kNoBudget;
  std::uint64_t maxAllocations = kNoBudget;
  Bytes maxStack = kDefaultMaxStack;  ///< What safe fixes may leave on the thread's stack.
  Bytes stackBudget = kNoBudget;      ///< The same setting, which as a rule has no default.
  Tolerance tolerance;
  std::set<std::string> disabled;  ///< Rules that are off. For an excluded or unlisted coroutine, all are.
  std::vector<const Pattern*> neverSuspends;
  std::vector<const Pattern*> notAcrossAwait;

  Location definition;
  llvm::ArrayRef<Suppression> suppressions;

  /// Whether `rule` is on, and no NOLINT at `where` or at the definition silences it.
  bool reports(llvm::StringRef rule, const Location& where = {}) const;
};

class Policy {
 public:
  /// Reads the configuration for each file that defines a coroutine of `report`, and for `units`: `configFile` if it is
  /// not empty, else what is found upward.
  static llvm::Expected<Policy> load(const Report& report, const std::string& root, Settings commandLine,
                                     const std::string& configFile = "", llvm::ArrayRef<Unit> units = {});

  /// The same for these files, by their names in a report.
  static llvm::Expected<Policy> load(const std::set<std::string>& names, const std::string& root, Settings commandLine,
                                     const std::string& configFile);

  /// Gives each unit the `library` entries of the files that hold for any unit or for the root. Errors are for load().
  static void addLibrary(Project& project, const std::string& configFile);

  /// The files that load() has read, and whose `library` entries are not those of `library`.
  std::vector<std::string> filesNotIn(const Library& library) const;

  /// A coroutine in a file that the report lacks has no configuration.
  Limits limitsFor(const Coroutine& coroutine) const { return limitsFor(coroutine, coroutine, coroutine.listed); }
  Limits limitsFor(const PlainFunction& function) const { return limitsFor(function, function, /*listed=*/true); }

  /// The size above which its frame is reported: kNoBudget if it is excluded or suppressed, or the rule is off.
  Bytes frameBudget(const Coroutine& coroutine) const;

  /// Whether the command line or any file turns on a rule that is otherwise off.
  bool enablesOptionalRule() const;

  /// Likewise, whether any gives the stack a budget.
  bool limitsStack() const;

  /// The contents of each file that was read, by its path.
  const std::map<std::string, std::string>& sources() const { return sources_; }

  /// Those of all the files that were read.
  const Assumptions& assumptions() const { return assumptions_; }

 private:
  struct Layer {
    std::string directory;
    std::shared_ptr<const Config> config;
  };
  using Layers = std::vector<Layer>;  ///< Outermost first.
  struct File {
    std::string path;  ///< Absolute.
    Layers layers;
  };

  Limits limitsFor(const Definition& function, const Lint& lint, bool listed) const;
  bool anySettings(bool (*holds)(const Settings&)) const;
  llvm::Expected<Layer> read(const std::string& path);
  llvm::Expected<Layers> layersAt(const std::string& directory);

  Settings commandLine_;
  Assumptions assumptions_;
  std::map<std::string, Library> libraries_;  ///< By the path of each file that was read.
  std::map<std::string, std::string> sources_;
  std::map<std::string, Layers> directories_;
  std::map<std::string, File> files_;  ///< By their names in the report.
};

}  // namespace corosize
