#include "report/validation.h"

#include <llvm/Demangle/Demangle.h>

#include <nlohmann/json.hpp>
#include <set>

#include "model/error.h"
#include "model/json.h"
#include "model/names.h"
#include "model/spelling.h"

namespace corosize {
namespace {

/// The demangler recurses once for each character, at worst.
constexpr std::size_t kMaxDemangledBytes = 2000;

std::string nameOf(const Comparison& comparison) {
  if (comparison.coroutine) return comparison.coroutine->name;
  const MeasuredFrame& frame = *comparison.measured;
  if (frame.symbol.empty()) return "(no symbol) in " + frame.module;
  return frame.symbol.size() > kMaxDemangledBytes ? frame.symbol : llvm::demangle(frame.symbol);
}

Row rowOf(const Comparison& comparison, const Style& style) {
  const MeasuredFrame& frame = *comparison.measured;
  const Coroutine* coroutine = comparison.coroutine;
  return {{coroutine ? sizeText(coroutine->size, *coroutine) : "?"},
          {coroutine ? std::to_string(coroutine->estimate) : "?"},
          {std::to_string(frame.size), comparison.sizeMatches() ? Tone::Green : Tone::Red},
          {std::to_string(frame.allocations)},
          {std::to_string(frame.peakAlive)},
          {std::to_string(comparison.weight())},
          {coroutine ? chainText(coroutine->chain, coroutine->approximate) : "?"},
          {frame.rootTasks == 0 ? "" : std::to_string(frame.rootPeakBytes),
           comparison.exceedsChain() ? Tone::Red : Tone::Plain},
          {shorten(nameOf(comparison), style.width - 70)}};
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

std::string printValidation(const Validation& validation, const Style& style) {
  std::vector<Row> rows(1);
  for (const char* title :
       {"size", "estimate", "measured", "allocations", "alive", "size*alive", "chain", "peak", "coroutine"})
    rows[0].push_back({title, Tone::Bold});
  std::string problems;
  std::size_t bounded = 0;
  bool approximate = false;
  std::set<std::string> toolchains;
  for (const Comparison& comparison : validation.comparisons) {
    rows.push_back(rowOf(comparison, style));
    for (const std::string& problem : problemsOf(comparison))
      problems += text("{0} {1}\n", style.paint(Tone::Red, "mismatch:"), printable(problem));
    if (!comparison.coroutine) continue;
    bounded += comparison.measured->rootTasks > 0 && comparison.coroutine->chain.bound == Bound::Complete;
    approximate = approximate || comparison.coroutine->approximate;
    toolchains.insert(describe(comparison.coroutine->toolchain));
  }
  std::string output = layOut(rows, "rrrrrrrrl", style);
  output += "\nalive: the most at once. peak: the most bytes under one task of it. +: a lower bound.";
  output += approximate ? " ~: approximate.\n" : "\n";
  for (const std::string& toolchain : toolchains) output += text("Sizes are for {0}.\n", printable(toolchain));

  rows.clear();
  for (const Coroutine* c : validation.neverAllocated)
    rows.push_back(
        {{sizeText(c->size, *c)}, {shorten(c->name, style.width - 50)}, {placeText(c->location), Tone::Faint}});
  if (!rows.empty()) output += "\nNever allocated (not run, or always elided):\n" + layOut(rows, "rll", style, "  ");
  if (!problems.empty()) output += "\n" + problems;
  return output +
         text("\n{0} B of frames at the peak\n{1} of {2} complete chain bounds hold\n{3} of {4} frames match\n",
              validation.peakBytes, bounded - std::min(bounded, validation.exceeding), bounded, validation.matching,
              validation.comparisons.size());
}

std::string renderValidationAsJson(const Validation& validation) {
  const auto identify = [](const Coroutine& c) {
    return Json{{"symbol", c.symbol},          {"name", c.name}, {"file", c.location.file},
                {"line", c.location.line},     {"size", c.size}, {"estimate", c.estimate},
                {"approximate", c.approximate}};
  };
  Json frames = Json::array();
  for (const Comparison& comparison : validation.comparisons) {
    const MeasuredFrame& frame = *comparison.measured;
    const Coroutine* coroutine = comparison.coroutine;
    Json json = coroutine ? identify(*coroutine) : Json{{"symbol", frame.symbol}, {"name", nameOf(comparison)}};
    json.update({{"measured", frame.size},
                 {"matches", comparison.sizeMatches()},
                 {"allocations", frame.allocations},
                 {"peak_alive", frame.peakAlive}});
    if (coroutine)
      json["chain"] = {{"peak_bytes", coroutine->chain.peakBytes}, {"bound", spell(coroutine->chain.bound).str()}};
    if (frame.rootTasks > 0)
      json.update({{"root_peak_bytes", frame.rootPeakBytes}, {"exceeds_chain", comparison.exceedsChain()}});
    frames.push_back(std::move(json));
  }
  Json never = Json::array();
  for (const Coroutine* coroutine : validation.neverAllocated) never.push_back(identify(*coroutine));
  return printDocument({{"schema_version", kValidationVersion},
                        {"passed", validation.passed()},
                        {"matching", validation.matching},
                        {"frames", std::move(frames)},
                        {"never_allocated", std::move(never)}});
}

}  // namespace corosize
