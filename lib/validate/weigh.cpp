#include "validate/weigh.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

#include <set>

#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

namespace path = llvm::sys::path;

/// The program's own line, or else the one that the report has for the index.
Location placeOf(const Waiting& waiting, const Coroutine& coroutine) {
  const auto state = llvm::find_if(coroutine.states, [&](const State& s) {
    return s.index == waiting.index || llvm::is_contained(s.otherIndices, waiting.index);
  });
  return {coroutine.location.file,
          waiting.location.line != 0 || state == coroutine.states.end() ? waiting.location.line : state->line};
}

void addLive(Report& report, const Measurement& measurement, Weights& weights) {
  for (Coroutine& coroutine : report.coroutines) coroutine.live = 0;
  for (const Comparison& comparison : validate(report, measurement).comparisons) {
    const MeasuredFrame& frame = *comparison.measured;
    const auto isNamesake = [&](const Coroutine& c) { return c.symbol == frame.symbol; };
    if (!comparison.coroutine ||
        (frame.size == 0 && frame.unit.empty() && llvm::count_if(report.coroutines, isNamesake) > 1)) {
      weights.lacking.push_back(&frame);
      continue;
    }
    Coroutine& coroutine = report.coroutines[comparison.coroutine - report.coroutines.data()];
    coroutine.live = *coroutine.live + frame.peakAlive;
    coroutine.listed = true;
    for (const Waiting& waiting : frame.parked)
      if (const Location place = placeOf(waiting, coroutine); place.line != 0)
        weights.usage.lines[place].waiting += waiting.count;
  }
}

bool isOf(const Profiled& function, const Coroutine& coroutine) {
  // GCC names an object's data after the program and the source: "server-main.gcda".
  const auto isUnit = [&](llvm::StringRef unit) {
    return path::filename(unit) == path::filename(function.unit) ||
           llvm::StringRef(function.unit).ends_with(path::stem(unit));
  };
  return !coroutine.internal || function.unit.empty() || llvm::any_of(coroutine.units, isUnit);
}

bool isOfOtherCode(const Profiled& function, const Coroutine& coroutine) {
  if (function.definition.line != 0)
    return function.definition.line < coroutine.location.line ||
           function.definition.line > std::max(coroutine.endLine, coroutine.location.line);
  return coroutine.counters != 0 && function.counts.size() != coroutine.counters;
}

void addRuns(const Profiled& function, const Coroutine& coroutine, Usage& usage) {
  for (const CountedLine& counted : coroutine.counted) {
    std::uint64_t runs = 0;
    for (const unsigned counter : counted.added) runs += function.counts[counter];
    for (const unsigned counter : counted.subtracted) runs -= std::min(runs, function.counts[counter]);
    std::optional<std::uint64_t>& sum = usage.lines[{coroutine.location.file, counted.line}].runs;
    sum = sum.value_or(0) + runs;
  }
}

/// From gcov. Older versions of GCC count only the lines of a coroutine's start, which are its first and its last.
void addRuns(const std::map<Location, std::uint64_t>& counts, const std::string& file, const Coroutine& coroutine,
             Usage& usage) {
  const auto isCounted = [&](const State& state) {
    return state.line > coroutine.location.line && state.line < coroutine.endLine &&
           counts.contains({file, state.line});
  };
  if (llvm::none_of(coroutine.states, isCounted)) {
    usage.lines[{coroutine.location.file, coroutine.location.line}].runs = kUncounted;
    return;
  }
  for (auto at = counts.lower_bound({file, coroutine.location.line});
       at != counts.end() && at->first <= Location{file, coroutine.endLine}; ++at)
    usage.lines[{coroutine.location.file, at->first.line}].runs = at->second;
}

llvm::Error addCreated(Report& report, const Measurement& measurement, Usage& usage) {
  llvm::StringMap<std::vector<const Profiled*>> bySymbol;
  for (const Profiled& function : measurement.profile) bySymbol[function.symbol].push_back(&function);
  llvm::StringSet<> known;
  for (const Coroutine& coroutine : report.coroutines) known.insert(coroutine.symbol);
  std::set<Location> places;  // Of the functions that ran, and whose symbols the report lacks.
  for (const Profiled& function : measurement.profile)
    if (!known.contains(function.symbol) && function.counts.front() != 0)
      places.insert({path::filename(function.definition.file).str(), function.definition.line});
  std::set<const Profiled*> used;
  for (Coroutine& coroutine : report.coroutines) {
    coroutine.created = 0;
    const Profiled* other = nullptr;
    bool isCounted = false;
    for (const Profiled* function : bySymbol.lookup(coroutine.symbol)) {
      if (!isOf(*function, coroutine)) continue;
      if (isOfOtherCode(*function, coroutine)) {
        other = function;
        continue;
      }
      isCounted = true;
      // Of the layouts that units give one coroutine, the program has one.
      if (!used.insert(function).second) continue;
      *coroutine.created += function->counts.front();
      if (const std::string& file = function->definition.file; file.empty())
        addRuns(*function, coroutine, usage);
      else
        addRuns(measurement.lineCounts, file, coroutine, usage);
    }
    if (!isCounted && places.contains({path::filename(coroutine.location.file).str(), coroutine.location.line}) &&
        !llvm::StringRef(coroutine.toolchain.compiler).starts_with("gcc"))
      return failure(
          "the profile is GCC's, which has another symbol for `{0}`; analyse a build by GCC, or give --compiler g++",
          shorten(coroutine.name, 60));
    if (other && !isCounted)
      return failure(
          "the profile is of another version of the code: `{0}` at {1}:{2} {3}; build and run the program again",
          shorten(coroutine.name, 60), coroutine.location.file, coroutine.location.line,
          other->definition.line != 0 ? text("is on line {0} there", other->definition.line)
                                      : "has other branches there");
    coroutine.listed = coroutine.listed || *coroutine.created != 0;
  }
  return used.empty() ? failure("the profile is of another program: it has none of these coroutines")
                      : llvm::Error::success();
}

/// A profile counts every call, and an elided one allocates nothing.
void addAllocated(Report& report, const Usage& usage) {
  llvm::StringMap<std::uint64_t> elided;
  llvm::StringMap<bool> isEverAllocated;
  std::map<Location, std::uint64_t> calls;  // Of all instantiations of a definition, which share its lines.
  for (const Coroutine& coroutine : report.coroutines) calls[coroutine.location] += *coroutine.created;
  for (const Coroutine& caller : report.coroutines)
    for (const Call& call : caller.calls.sites)
      if (call.kind == CallKind::Elided && *caller.created != 0)
        elided[call.callee] += static_cast<std::uint64_t>(
            static_cast<long double>(usage.runsOn(call.location, caller.location).value_or(0)) * *caller.created /
            calls[caller.location]);
  forEachFunction(report, [&](const auto& function) {
    for (const Call& call : function.calls.sites) isEverAllocated[call.callee] |= call.kind != CallKind::Elided;
  });
  for (Coroutine& coroutine : report.coroutines) {
    const std::string& symbol = coroutine.ourSymbol();
    // The lines of a plain function are not counted, so its elided calls are known only if there are no others.
    const bool isAlwaysElided =
        !elided.contains(symbol) && isEverAllocated.contains(symbol) && !isEverAllocated[symbol];
    coroutine.allocated = !coroutine.allocates || isAlwaysElided
                              ? 0
                              : *coroutine.created - std::min(*coroutine.created, elided.lookup(symbol));
  }
}

}  // namespace

llvm::Expected<Weights> weigh(Report& report, const Measurement& measurement) {
  Weights weights;
  if (measurement.hasLive) addLive(report, measurement, weights);
  if (measurement.profile.empty()) return weights;
  if (llvm::Error error = addCreated(report, measurement, weights.usage)) return error;
  addAllocated(report, weights.usage);
  return weights;
}

}  // namespace corosize
