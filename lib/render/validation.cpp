#include "render/validation.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <set>

#include "model/spelling.h"
#include "render/columns.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

/// The demangler recurses once for each character, at worst.
constexpr std::size_t kMaxDemangledBytes = 2000;

Row rowOf(const Comparison& comparison, const ListedName& name, bool estimates) {
  const MeasuredFrame& frame = *comparison.measured;
  const Coroutine* coroutine = comparison.coroutine;
  return {{coroutine ? sizeText(coroutine->size, *coroutine) : "?"},
          {!estimates  ? ""
           : coroutine ? std::to_string(coroutine->estimate)
                       : "?"},
          {std::to_string(frame.size), comparison.sizeMatches() ? Tone::Green : Tone::Red},
          {std::to_string(frame.allocations)},
          {std::to_string(frame.peakAlive)},
          {std::to_string(comparison.weight())},
          {coroutine ? chainText(coroutine->chain, coroutine->approximate) : "?"},
          {frame.rootTasks == 0 ? "" : std::to_string(frame.rootPeakBytes),
           comparison.exceedsChain() ? Tone::Red : Tone::Plain},
          {name.whole, Tone::Plain, std::bind_front(&ListedName::within, &name), /*wraps=*/false}};
}

std::vector<std::string> problemsOf(const Comparison& comparison) {
  const MeasuredFrame& frame = *comparison.measured;
  const Coroutine* coroutine = comparison.coroutine;
  const std::string name = shorten(nameOf(comparison), 100);
  if (!coroutine)
    return {text("`{0}` allocated {1} B, but is not in the analysis; include its unit", name, frame.size)};
  std::vector<std::string> problems;
  if (!comparison.sizeMatches())
    problems.push_back(text("`{0}` at {1} allocated {2} B, not the {3} B of {4}; is the program built in that way?",
                            name, placeText(coroutine->location), frame.size, sizeText(coroutine->size, *coroutine),
                            describe(coroutine->toolchain)));
  if (comparison.exceedsChain())
    problems.push_back(text("a task of `{0}` at {1} held {2} B, over its chain bound of {3} B", name,
                            placeText(coroutine->location), frame.rootPeakBytes, coroutine->chain.peakBytes));
  return problems;
}

}  // namespace

std::string printValidation(const Validation& validation, bool estimates, const Style& style) {
  std::vector<Row> rows{heading({"size", estimates ? "estimate" : "", "measured", "allocations", "alive", "size*alive",
                                 "chain", "peak", "coroutine"})};
  const auto wholeNames = llvm::map_to_vector(validation.comparisons, [](const Comparison& c) { return nameOf(c); });
  const std::vector<ListedName> names = tellApart(llvm::to_vector_of<llvm::StringRef>(wholeNames));
  std::string problems;
  std::size_t bounded = 0;
  bool approximate = false;
  std::set<std::string> toolchains;
  for (const auto [comparison, name] : llvm::zip(validation.comparisons, names)) {
    rows.push_back(rowOf(comparison, name, estimates));
    for (const std::string& problem : problemsOf(comparison))
      problems += text("{0} {1}\n", style.paint(Tone::Red, "mismatch:"), printable(problem));
    if (!comparison.coroutine) continue;
    bounded += comparison.measured->rootTasks > 0 && comparison.coroutine->chain.bound == Bound::Complete;
    approximate = approximate || comparison.coroutine->approximate;
    toolchains.insert(describe(comparison.coroutine->toolchain));
  }
  std::string output = layOut(rows, "rrrrrrrr1", style);
  output += "\nalive: the most at once. peak: the most bytes under one task of it. +: a lower bound.";
  output += approximate ? " ~: approximate.\n" : "\n";
  for (const std::string& toolchain : toolchains) output += text("Sizes are for {0}.\n", printable(toolchain));

  rows.clear();
  for (const Coroutine* c : validation.neverAllocated)
    rows.push_back(
        {{sizeText(c->size, *c)}, {shorten(c->name, style.width / 2)}, {placeText(c->location), Tone::Faint}});
  if (!rows.empty()) output += "\nNever allocated (not run, or always elided):\n" + layOut(rows, "rll", style, "  ");
  if (!problems.empty()) output += "\n" + problems;
  return output +
         text("\n{0} B of frames at the peak\n{1} of {2} complete chain bounds hold\n{3} of {4} frames match\n",
              validation.peakBytes, bounded - std::min(bounded, validation.exceeding), bounded, validation.matching,
              validation.comparisons.size());
}

std::string nameOf(const Comparison& comparison) {
  if (comparison.coroutine) return comparison.coroutine->name;
  const MeasuredFrame& frame = *comparison.measured;
  if (frame.symbol.empty()) return "(no symbol) in " + frame.module;
  return frame.symbol.size() > kMaxDemangledBytes ? frame.symbol : llvm::demangle(frame.symbol);
}

}  // namespace corosize
