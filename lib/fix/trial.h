// Applies edits in memory, and measures again with each unit's own compiler.
#pragma once

#include <set>

#include "driver/jobs.h"
#include "model/edits.h"

namespace corosize {

/// What to compile differently.
struct Trial {
  Overlay files;
  Arguments flags;          ///< They go after each unit's own, so a -D or -U here sets a macro.
  std::vector<Edit> edits;  ///< Those that have made `files` of the overlay.
};

/// A change, and the units to compile with it, each with any further flags of its own.
struct Order {
  Order(const std::set<std::string>& names, Trial change);

  std::map<std::string, Arguments> units;
  Trial change;
};

/// A project as it would be with some files changed.
struct Workbench {
  const Project& project;
  const RunOptions& run;
  std::function<Bytes(const Coroutine&)> maxStack;
  std::function<Bytes(const Coroutine&)> frameBudget;
  bool hasEveryUnit = true;  ///< Otherwise units that we have not seen may include a header.
  bool withSystem = false;   ///< As for a Job.
  Overlay overlay;
  Usage usage;                      ///< By the lines of the overlay.
  std::set<std::string> ignored;    ///< As for a Job,
  std::set<std::string> wereLarge;  ///< and so is this.
  /// By the path of a source file with coroutines, the units that compile it. An edit there costs no other unit a
  /// trial.
  std::map<std::string, std::set<std::string>> readers;

  /// The definitions that have a wanted frame. Trials then spend no time on the others.
  std::vector<std::vector<const Coroutine*>> focusOn(const Report& report,
                                                     llvm::function_ref<bool(const Coroutine&)> wanted);

  /// Those of the coroutine, less what only the whole project can decide: the stack, and edits to headers.
  std::vector<Proposal> proposalsOf(const Coroutine& coroutine) const;

  std::string pathOf(const std::string& file) const { return realPath(file, project.root); }
  llvm::Expected<std::string> contentsOf(const std::string& file) const;

  /// The overlay with `edits` applied too.
  llvm::Expected<Overlay> with(const std::vector<Edit>& edits) const;

  /// The named units as they would be with the change, merged.
  llvm::Expected<Report> measure(const std::set<std::string>& units, const Trial& change, Purpose purpose) const;

  /// Several at once, so that even one unit keeps every core busy.
  llvm::Expected<std::vector<Report>> measure(llvm::ArrayRef<Order> orders, Purpose purpose) const;
};

/// Makes those unsafe that edit a header, for when some unit that may include it had no say.
void doubtHeaderEdits(llvm::MutableArrayRef<Fix> fixes);

/// The listed coroutines of one place each: its instantiations, and the layouts that units give it.
std::vector<std::vector<const Coroutine*>> definitionsIn(const Report& report);

/// The frame in `after` that each of `frames` has become through `edits`; none if one of them is missing.
std::vector<const Coroutine*> successorsOf(llvm::ArrayRef<const Coroutine*> frames, llvm::ArrayRef<Edit> edits,
                                           const Report& after);

}  // namespace corosize
