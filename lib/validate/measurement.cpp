#include "validate/measurement.h"

#include <llvm/ADT/STLExtras.h>

#include <llvm/ADT/StringMap.h>
#include "model/document.h"

namespace corosize {
namespace {

llvm::Expected<Measurement> fromInspection(const Json& document) {
  Measurement measurement{.hasLive = true, .peakBytes = numberAt(document, "bytes")};
  if (document.contains("process")) measurement.resident = numberAt(document["process"], "resident");
  for (const Json& json : memberOf(document, "frames", Json::value_t::array)) {
    const std::uint64_t count = numberAt(json, "count");
    MeasuredFrame frame{stringAt(json, "symbol"),
                        json.contains("unit") ? stringAt(json, "unit") : "",
                        "",
                        json.contains("approximate") ? 0 : numberAt(json, "size"),
                        count,
                        count};
    if (json.contains("states"))
      for (const Json& state : memberOf(json, "states", Json::value_t::array))
        frame.parked.emplace_back(placeIn(state), numberAt(state, "count"), numberAt(state, "index"));
    if (json.contains("heap_bytes")) frame.heapBytes = numberAt(json, "heap_bytes");
    if (count != 0) measurement.frames.push_back(frame);
    if (!json.contains("elided")) continue;
    frame.peakAlive = numberAt(json, "elided");
    measurement.elided.push_back(std::move(frame));
  }
  llvm::StringMap<unsigned> numbers;
  for (const Json& json : memberOf(document, "stacks", Json::value_t::array)) {
    AsyncStack& stack =
        measurement.stacks.emplace_back(AsyncStack{.count = numberAt(json, "count"), .bytes = numberAt(json, "bytes")});
    for (const std::string& symbol : stringsAt(json, "symbols")) {
      if (numbers.try_emplace(symbol, numbers.size()).second) measurement.symbols.push_back(symbol);
      stack.frames.push_back(numbers[symbol]);
    }
    for (const Json& line : json.contains("lines") ? memberOf(json, "lines", Json::value_t::array) : Json::array())
      stack.lines.push_back(line.is_number_unsigned() ? line.get<unsigned>() : 0);
    stack.lines.resize(stack.frames.size());
    for (const Json& held : json.contains("heap") ? memberOf(json, "heap", Json::value_t::array) : Json::array()) {
      const auto words = [&](const char* key) { return held.contains(key) ? stringAt(held, key) : ""; };
      stack.heap.push_back({words("variable"), words("type"), words("member"), numberAt(held, "bytes"),
                            held.contains("member_bytes") ? numberAt(held, "member_bytes") : 0});
    }
  }
  if (document.contains("notes")) measurement.notes = stringsAt(document, "notes");
  if (measurement.frames.empty()) return failure("the program held no frame when it was inspected");
  return measurement;
}

}  // namespace

llvm::Expected<Measurement> parseMeasurement(llvm::StringRef contents) try {
  auto document = parseDocument(contents, "measurement", kMeasurementVersion);
  if (!document) return document.takeError();
  if (document->contains("stacks")) return fromInspection(*document);
  Measurement measurement{
      .hasLive = true, .peakBytes = numberAt(*document, "peak_bytes"), .unrecorded = numberAt(*document, "unrecorded")};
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
