// The findings and figures that a team has accepted, so that a check fails only on what is new or worse.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "check/check.h"
#include "check/records.h"
#include "diff/objects.h"

namespace corosize {

constexpr int kBaselineVersion = 1;

struct BaselineEntry {
  Snapshot frame;  ///< It lists only the first of its units, unless they give the coroutine several sizes.
  bool approximate = false;
  Bytes chain = 0;                             ///< Its peak, if that is tracked or large-chain is accepted.
  Bytes stack = 0;                             ///< Likewise for large-stack,
  std::uint64_t allocations = 0;               ///< and for many-allocations,
  std::map<std::string, std::uint64_t> calls;  ///< with what the calls of each callee add to them.
  std::vector<std::string> uncounted;          ///< For a tracked chain, a hash of each place that it cannot count.
  bool isAtLeast = false;                      ///< It runs a plain function that may start more.
  std::map<std::string, Bytes> accepted;       ///< The number of findings of each rule.

  const std::string& unit() const { return frame.units.front(); }
  auto operator<=>(const BaselineEntry&) const = default;
};

struct Baseline {
  bool tracksAll = false;  ///< Every coroutine has an entry, and none of its figures may grow.
  Settings budgets;        ///< What the command line set when it was made.
  std::vector<BaselineEntry> entries;
  std::map<std::string, Bytes> members;  ///< The parts of the entries' promises: "Class::member", at its largest.
  UnitRecords units;
};

/// Fills in what `given` leaves unset.
void inheritBudgets(const Settings& recorded, Settings& given);

llvm::Expected<Baseline> parseBaseline(llvm::StringRef contents);

/// Sorted, and without line numbers, totals or dates, so that unrelated changes touch different lines.
std::string printBaseline(Baseline baseline);

/// Whether this run would have seen the coroutines of a unit, if it has any. A run over some of the units says
/// nothing about the others' entries.
using Coverage = llvm::function_ref<bool(const std::string& unit)>;

/// Removes the findings that `baseline` accepts, and rewrites those that grew to say what did. Returns warnings,
/// such as for stale entries. Fails if the sizes are another compiler's, target's or optimisation level's.
/// `sizes` gets what the baseline has for each coroutine.
llvm::Expected<std::vector<std::string>> applyBaseline(const Baseline& baseline, const Report& report,
                                                       const Policy& policy, Coverage covers, Wording word,
                                                       Verdicts& verdicts,
                                                       std::map<const Coroutine*, Bytes>* sizes = nullptr);

/// Accepts all of `verdicts`, and keeps the options and the entries of `old` that this run says nothing about.
Baseline updateBaseline(const Baseline& old, const Report& report, const Policy& policy, Coverage covers,
                        const Verdicts& verdicts);

}  // namespace corosize
