#include "validate/measurement.h"

#include <llvm/ADT/STLExtras.h>

#include "model/document.h"

namespace corosize {

llvm::Expected<Measurement> parseMeasurement(llvm::StringRef contents) try {
  auto document = parseDocument(contents, "measurement", kMeasurementVersion);
  if (!document) return document.takeError();
  Measurement measurement{.peakBytes = numberAt(*document, "peak_bytes"),
                          .unrecorded = numberAt(*document, "unrecorded")};
  for (const Json& json : memberOf(*document, "coroutines", Json::value_t::array))
    measurement.frames.push_back({stringAt(json, "symbol"), stringAt(json, "unit"), stringAt(json, "module"),
                                  numberAt(json, "size"), numberAt(json, "allocations"), numberAt(json, "peak_alive"),
                                  numberAt(json, "root_tasks"), numberAt(json, "root_peak_bytes")});
  if (measurement.frames.empty())
    return failure("the program allocated no metered frame; derive its promise types from corosize::MeteredFrame");
  if (llvm::all_of(measurement.frames, [](const MeasuredFrame& frame) { return frame.symbol.empty(); }))
    return failure("{0} has no symbols, so its coroutines have no names; measure a build that is not stripped",
                   measurement.frames[0].module);
  return measurement;
} catch (const std::runtime_error& error) {
  return failure("not a corosize measurement: {0}", error.what());
}

}  // namespace corosize
