#include "tune/saved.h"

#include "model/document.h"

namespace corosize {
namespace {

SavedExperiment effectOf(const Json& json) {
  SavedExperiment experiment{.before = {numberAt(json, "bytes_before"), numberAt(json, "allocations_before")},
                             .after = {numberAt(json, "bytes_after"), numberAt(json, "allocations_after")}};
  for (const char* key : {"better", "worse"})
    for (const Json& frame : memberOf(json, key, Json::value_t::array))
      experiment.frames.push_back({stringAt(frame, "symbol"), stringAt(frame, "name"), placeIn(frame),
                                   numberAt(frame, "size_before"), numberAt(frame, "size_after")});
  return experiment;
}

}  // namespace

llvm::Expected<SavedTuning> parseTuning(llvm::StringRef contents) try {
  auto document = parseDocument(contents, "tuning", kTuningVersion);
  if (!document) return document.takeError();
  SavedTuning tuning;
  for (const Json& json : memberOf(*document, "experiments", Json::value_t::array)) {
    SavedExperiment& experiment = tuning.experiments.emplace_back(effectOf(json));
    experiment.change = stringAt(json, "change");
    experiment.location = placeIn(json);
    experiment.caveat = stringAt(json, "caveat");
  }
  const Json& together = memberOf(*document, "together", Json::value_t::object);
  tuning.together = effectOf(together);
  tuning.chosen = stringsAt(together, "changes");
  return tuning;
} catch (const std::runtime_error& error) {
  return failure("not what `corosize tune --format json` writes: {0}", error.what());
}

}  // namespace corosize
