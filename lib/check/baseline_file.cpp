// The baseline as JSON. docs/ci.md describes the format.
#include <llvm/ADT/STLExtras.h>

#include "check/baseline.h"
#include "model/document.h"

namespace corosize {
namespace {

std::map<std::string, Bytes> numbersAt(const Json& entry, const char* key) {
  const Json& object = memberOf(entry, key, Json::value_t::object);
  std::map<std::string, Bytes> numbers;
  for (const auto& [name, value] : object.items()) {
    if (!value.is_number_unsigned()) throw std::runtime_error(text("\"{0}\" is not a whole number", name));
    numbers[name] = value;
  }
  return numbers;
}

BaselineEntry readEntry(const Json& json) {
  return {.frame = {.file = stringAt(json, "file"),
                    .name = stringAt(json, "name"),
                    .toolchain = {stringAt(json, "compiler"), stringAt(json, "target"), stringAt(json, "optimization")},
                    .size = numberAt(json, "size"),
                    .objects = numbersAt(json, "objects")},
          .unit = json.contains("unit") ? stringAt(json, "unit") : stringAt(json, "file"),
          .approximate = json.contains("approximate") && memberOf(json, "approximate", Json::value_t::boolean) == true,
          .chain = json.contains("chain") ? numberAt(json, "chain") : 0,
          .stack = json.contains("stack") ? numberAt(json, "stack") : 0,
          .allocations = json.contains("allocations") ? numberAt(json, "allocations") : 0,
          .calls = json.contains("calls") ? numbersAt(json, "calls") : std::map<std::string, Bytes>(),
          .accepted = numbersAt(json, "accepted")};
}

Json writeEntry(const BaselineEntry& entry) {
  const Snapshot& frame = entry.frame;
  Json json{{"file", frame.file}, {"name", frame.name}, {"size", frame.size}};
  if (entry.approximate) json["approximate"] = true;
  if (entry.chain != 0) json["chain"] = entry.chain;
  if (entry.stack != 0) json["stack"] = entry.stack;
  if (entry.allocations != 0) json.update({{"allocations", entry.allocations}, {"calls", entry.calls}});
  json["accepted"] = entry.accepted;
  json["objects"] = frame.objects;
  if (entry.unit != frame.file) json["unit"] = entry.unit;
  json["compiler"] = frame.toolchain.compiler;
  json["target"] = frame.toolchain.target;
  json["optimization"] = frame.toolchain.optimization;
  return json;
}

}  // namespace

llvm::Expected<Baseline> parseBaseline(llvm::StringRef contents) try {
  auto document = parseDocument(contents, "baseline", kBaselineVersion);
  if (!document) return document.takeError();
  Baseline baseline;
  for (const Json& entry : memberOf(*document, "baseline", Json::value_t::array)) baseline.push_back(readEntry(entry));
  return baseline;
} catch (const std::runtime_error& error) {
  return failure("not a corosize baseline: {0}", error.what());
}

std::string printBaseline(Baseline baseline) {
  llvm::sort(baseline);
  Json entries = Json::array();
  for (const BaselineEntry& entry : baseline) entries.push_back(writeEntry(entry));
  return printDocument({{"schema_version", kBaselineVersion}, {"baseline", std::move(entries)}});
}

}  // namespace corosize
