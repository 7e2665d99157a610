// The baseline as JSON.
//
// At the top: `options` has `track`, the budgets, `tolerance` and `enable`; `members` has the size of each part of the
// entries' promises; `units` has the records of records.h; and with --track all, the usual toolchain stands there once.
// Each entry of `baseline` has:
//
//   file, name            the coroutine
//   id, digest            hashes of the symbol and of the body's tokens, by which it is found again
//   size, chain, stack    the accepted bytes; the last two only if they are tracked or their rules are accepted
//   allocations, calls    likewise the number of allocations, and what the calls of each callee add to it
//   uncounted, at_least   a hash of each place that the chain cannot count; whether a plain function may start more
//   accepted              the number of findings of each rule
//   objects               the bytes of each object in the frame, by which growth is explained
//   built                 whether it came from a built file
//   unit, other_units     a unit that compiles it, if that is not `file`; the rest, if they give it several sizes
//   compiler, target, optimization, approximate    what the sizes are true for
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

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

std::string wordsAt(const Json& object, const char* key) { return object.contains(key) ? stringAt(object, key) : ""; }

constexpr std::array<std::pair<const char*, std::string UnitRecord::*>, 5> kRecord{{{"inputs", &UnitRecord::inputs},
                                                                                    {"summary", &UnitRecord::summary},
                                                                                    {"seal", &UnitRecord::seal},
                                                                                    {"gives", &UnitRecord::gives},
                                                                                    {"needs", &UnitRecord::needs}}};

constexpr std::array<std::pair<const char*, std::optional<Bytes> Settings::*>, 4> kBudgets{
    {{"max-frame", &Settings::maxFrame},
     {"max-chain", &Settings::maxChain},
     {"max-allocations", &Settings::maxAllocations},
     {"max-stack", &Settings::maxStack}}};

constexpr std::array<std::pair<const char*, std::string Toolchain::*>, 3> kToolchain{
    {{"compiler", &Toolchain::compiler}, {"target", &Toolchain::target}, {"optimization", &Toolchain::optimization}}};

template <class T>
T parsed(llvm::Expected<T> value) {
  if (!value) throw std::runtime_error(llvm::toString(value.takeError()));
  return *value;
}

void readOptions(const Json& options, Baseline& baseline) {
  const std::string track = options.contains("track") ? stringAt(options, "track") : "findings";
  if (track != "all" && track != "findings") throw std::runtime_error("\"track\" has an unknown value");
  baseline.tracksAll = track == "all";
  for (const auto& [key, budget] : kBudgets)
    if (options.contains(key)) baseline.budgets.*budget = options[key] == "none" ? kNoBudget : numberAt(options, key);
  if (options.contains("enable"))
    for (const Json& rule : memberOf(options, "enable", Json::value_t::array))
      if (rule.is_string()) baseline.budgets.rules[rule] = true;
  if (options.contains("tolerance"))
    baseline.budgets.tolerance = parsed(parseTolerance(stringAt(options, "tolerance")));
}

Json writeOptions(const Baseline& baseline) {
  Json options = Json::object();
  if (baseline.tracksAll) options["track"] = "all";
  for (const auto& [key, budget] : kBudgets)
    if (const std::optional<Bytes> value = baseline.budgets.*budget)
      options[key] = value == kNoBudget ? Json("none") : Json(*value);
  if (const std::optional<Tolerance> tolerance = baseline.budgets.tolerance)
    options["tolerance"] = text("{0}{1}", tolerance->amount, tolerance->isPercent ? "%" : "");
  for (const auto& [rule, on] : baseline.budgets.rules) options["enable"].push_back(rule);
  return options;
}

/// `document` has the toolchain of the entries that name none.
BaselineEntry readEntry(const Json& json, const Json& document) {
  const auto flag = [&](const char* key) {
    return json.contains(key) && memberOf(json, key, Json::value_t::boolean) == true;
  };
  const auto number = [&](const char* key) { return json.contains(key) ? numberAt(json, key) : 0; };
  const auto numbers = [&](const char* key) {
    return json.contains(key) ? numbersAt(json, key) : std::map<std::string, Bytes>();
  };
  BaselineEntry entry{.frame = {.file = stringAt(json, "file"),
                                .name = stringAt(json, "name"),
                                .size = numberAt(json, "size"),
                                .objects = numbersAt(json, "objects"),
                                .id = wordsAt(json, "id"),
                                .digest = wordsAt(json, "digest"),
                                .units = {stringAt(json, json.contains("unit") ? "unit" : "file")},
                                .isBuilt = flag("built")},
                      .approximate = flag("approximate"),
                      .chain = number("chain"),
                      .stack = number("stack"),
                      .allocations = number("allocations"),
                      .calls = numbers("calls"),
                      .accepted = numbers("accepted")};
  entry.isAtLeast = flag("at_least");
  if (json.contains("uncounted")) entry.uncounted = stringsAt(json, "uncounted");
  if (json.contains("other_units")) llvm::append_range(entry.frame.units, stringsAt(json, "other_units"));
  for (const auto& [key, part] : kToolchain)
    entry.frame.toolchain.*part = stringAt(json.contains(key) ? json : document, key);
  return entry;
}

Json writeEntry(const BaselineEntry& entry, const Toolchain* usual) {
  const Snapshot& frame = entry.frame;
  Json json{{"file", frame.file}, {"name", frame.name}, {"size", frame.size}};
  if (entry.approximate) json["approximate"] = true;
  if (entry.chain != 0) json["chain"] = entry.chain;
  if (entry.stack != 0) json["stack"] = entry.stack;
  if (entry.allocations != 0) json["allocations"] = entry.allocations;
  if (!entry.calls.empty()) json["calls"] = entry.calls;
  if (entry.isAtLeast) json["at_least"] = true;
  if (!entry.uncounted.empty()) json["uncounted"] = entry.uncounted;
  if (!entry.accepted.empty()) json["accepted"] = entry.accepted;
  json["objects"] = frame.objects;
  if (entry.unit() != frame.file) json["unit"] = entry.unit();
  for (const std::string& unit : llvm::drop_begin(frame.units)) json["other_units"].push_back(unit);
  if (!frame.id.empty()) json["id"] = frame.id;
  if (!frame.digest.empty()) json["digest"] = frame.digest;
  if (frame.isBuilt) json["built"] = true;
  for (const auto& [key, part] : kToolchain)
    if (!usual || usual->*part != frame.toolchain.*part) json[key] = frame.toolchain.*part;
  return json;
}

Json writeRecord(const std::string& name, const UnitRecord& record) {
  Json json{{"unit", name}};
  for (const auto& [key, part] : kRecord)
    if (!(record.*part).empty()) json[key] = record.*part;
  if (!record.also.empty()) json["also"] = record.also;
  return json;
}

/// An item takes one line. The comma between two has a line too, so that Git merges changes to neighbours.
std::string printList(llvm::StringRef key, llvm::ArrayRef<Json> items) {
  const auto lines = llvm::map_range(
      items, [](const Json& item) { return item.dump(-1, ' ', false, Json::error_handler_t::replace); });
  return items.empty() ? "" : text(",\n \"{0}\": [\n{1}\n ]", key, llvm::join(lines, "\n,\n"));
}

}  // namespace

llvm::Expected<Baseline> parseBaseline(llvm::StringRef contents) try {
  auto document = parseDocument(contents, "baseline", kBaselineVersion);
  if (!document) return document.takeError();
  Baseline baseline;
  if (document->contains("options")) readOptions(memberOf(*document, "options", Json::value_t::object), baseline);
  for (const Json& entry : memberOf(*document, "baseline", Json::value_t::array))
    baseline.entries.push_back(readEntry(entry, *document));
  if (document->contains("members"))
    for (const Json& member : memberOf(*document, "members", Json::value_t::array))
      baseline.members[stringAt(member, "name")] = numberAt(member, "size");
  if (document->contains("units"))
    for (const Json& unit : memberOf(*document, "units", Json::value_t::array)) {
      UnitRecord& record = baseline.units[stringAt(unit, "unit")];
      for (const auto& [key, part] : kRecord) record.*part = wordsAt(unit, key);
      if (unit.contains("also")) record.also = stringsAt(unit, "also");
    }
  return baseline;
} catch (const std::runtime_error& error) {
  return failure("not a corosize baseline: {0}", error.what());
}

std::string printBaseline(Baseline baseline) {
  llvm::sort(baseline.entries);
  Json document{{"schema_version", kBaselineVersion}};
  if (Json options = writeOptions(baseline); !options.empty()) document["options"] = std::move(options);
  std::vector<Json> entries;
  std::vector<Json> members;
  std::vector<Json> units;
  if (baseline.tracksAll && !baseline.entries.empty()) {
    const Toolchain& usual = baseline.entries.front().frame.toolchain;
    for (const auto& [key, part] : kToolchain) document[key] = usual.*part;
    for (const BaselineEntry& entry : baseline.entries) entries.push_back(writeEntry(entry, &usual));
  } else {
    Json& spacious = document["baseline"] = Json::array();
    for (const BaselineEntry& entry : baseline.entries) spacious.push_back(writeEntry(entry, nullptr));
  }
  members.reserve(baseline.members.size());
  units.reserve(baseline.units.size());
  for (const auto& [name, size] : baseline.members) members.push_back({{"name", name}, {"size", size}});
  for (const auto& [name, record] : baseline.units) units.push_back(writeRecord(name, record));
  constexpr llvm::StringLiteral kEnd = "\n}\n";
  return llvm::StringRef(printDocument(document)).drop_back(kEnd.size()).str() + printList("baseline", entries) +
         printList("members", members) + printList("units", units) + kEnd.str();
}

}  // namespace corosize
