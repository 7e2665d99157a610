#include "render/html_results.h"

#include <llvm/ADT/MapVector.h>

#include <nlohmann/json.hpp>

#include "render/inspection.h"
#include "render/style.h"
#include "render/validation.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxStacks = 50;

/// Its counts are left at 0.
Json liveFrameOf(const Comparison& comparison, const PageIndex& index) {
  const MeasuredFrame& frame = *comparison.measured;
  // Without a size, only the ranking has found out whether the symbol means just this one.
  const Coroutine* coroutine = comparison.coroutine;
  if (coroutine && frame.size == 0 && coroutine->liveBytes() == 0) coroutine = nullptr;
  llvm::MapVector<std::string, std::uint64_t, std::map<std::string, unsigned>> places;
  for (const auto& [where, count, number] : frame.parked)
    places[where.line == 0 ? "an unknown line" : shortPlace(where, 40)] += count;
  Json json = index.mention(coroutine, nameOf(comparison));
  json.update({{"count", 0},
               {"elided", 0},
               {"heap", frame.heapBytes},
               {"size", frame.size == 0 && coroutine ? coroutine->size : frame.size},
               {"parked", Json::array()}});
  for (const auto& [place, count] : places) json["parked"].push_back({{"place", place}, {"count", count}});
  return json;
}

}  // namespace

Json pageDataOf(const SavedTuning& tuning, const PageIndex& index) {
  std::map<std::tuple<std::string, std::string, Bytes>, const Coroutine*> known;
  for (const PageIndex::Entry& entry : index.entries())
    known.try_emplace({entry.coroutine->symbol, entry.coroutine->location.file, entry.coroutine->size},
                      entry.coroutine);
  Json experiments = Json::array();
  for (const SavedExperiment& experiment : tuning.experiments) {
    Json frames = Json::array();
    for (const SavedFrame& frame : experiment.frames) {
      frames.push_back(index.mention(known[{frame.symbol, frame.location.file, frame.before}], frame.name));
      frames.back().update({{"before", frame.before}, {"after", frame.after}});
    }
    experiments.push_back({{"change", experiment.change},
                           {"place", placeText(experiment.location)},
                           {"caveat", experiment.caveat},
                           {"saves", fall(experiment.before.bytes, experiment.after.bytes)},
                           {"allocations", fall(experiment.after.allocations, experiment.before.allocations)},
                           {"frames", std::move(frames)}});
  }
  return {{"before", tuning.together.before.bytes},
          {"together", fall(tuning.together.before.bytes, tuning.together.after.bytes)},
          {"chosen", tuning.chosen},
          {"experiments", std::move(experiments)}};
}

Json pageDataOf(const Measurement& measurement, const Report& report, const PageIndex& index) {
  Json frames = Json::array();
  std::map<std::string, Json> bySymbol;
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  const Measurement inside{.frames = measurement.elided};
  for (const Measurement* part : {&measurement, &inside})
    for (const Comparison& comparison : validate(report, *part).comparisons) {
      const MeasuredFrame& frame = *comparison.measured;
      const auto [position, isFirst] = positions.try_emplace({frame.symbol, frame.unit}, frames.size());
      if (isFirst || part != &inside) frames.push_back(liveFrameOf(comparison, index));
      Json& json = isFirst || part != &inside ? frames.back() : frames[position->second];
      json[part == &inside ? "elided" : "count"] = frame.peakAlive;
      // A stack has only the symbol.
      if (isFirst)
        if (const auto [at, isNew] = bySymbol.try_emplace(frame.symbol, json); !isNew) at->second.erase("listed");
    }
  for (auto& [symbol, mention] : bySymbol) mention.erase("parked");

  Json stacks = Json::array();
  for (const AsyncStack& stack : withoutLabels(measurement.stacks)) {
    if ((stack.frames.size() < 2 && stack.heap.empty()) || stacks.size() == kMaxStacks) continue;
    Json names = Json::array();
    for (const unsigned frame : stack.frames) {
      const std::string& symbol = measurement.symbols[frame];
      const MeasuredFrame unlisted{symbol};
      names.push_back(bySymbol.contains(symbol) ? bySymbol[symbol]
                                                : index.mention(nullptr, nameOf(Comparison{&unlisted})));
    }
    Json heap = Json::array();
    for (const Holding& holding : stack.heap)
      heap.push_back({{"bytes", holding.bytes}, {"words", describe(holding, stack.count)}});
    stacks.push_back({{"frames", std::move(names)},
                      {"lines", stack.lines},
                      {"count", stack.count},
                      {"bytes", stack.bytes},
                      {"heap", std::move(heap)}});
  }
  return {{"notes", measurement.notes},
          {"resident", measurement.resident},
          {"frames", std::move(frames)},
          {"stacks", std::move(stacks)}};
}

}  // namespace corosize
