// Every result as JSON. docs/json.md describes the fields.
#include "model/json.h"

#include <nlohmann/json.hpp>

#include "model/spelling.h"
#include "render/format.h"
#include "render/inspection.h"
#include "render/validation.h"
#include "render/wording.h"

namespace corosize {
namespace {

constexpr int kDiffVersion = 1;
constexpr int kValidationVersion = 1;
constexpr int kInspectionVersion = kMeasurementVersion;  // It is read as one.

std::string renderReport(const Report& report, const Context& context) {
  Json document = toJson(report, word);
  if (context.byType) {
    Json types = Json::array();
    for (const TypeCost& cost : costsByType(report))
      types.push_back({{"type", (cost.isFrame ? "frame of " : "") + cost.type},
                       {"bytes", cost.bytes},
                       {"size", cost.size},
                       {"frames", cost.frames}});
    document["types"] = std::move(types);
  }
  return printDocument(document);
}

Json sideOf(const Diff::Side& side) {
  Json toolchains = Json::array();
  for (const Toolchain& t : side.toolchains)
    toolchains.push_back({{"compiler", t.compiler}, {"target", t.target}, {"optimization", t.optimization}});
  return {
      {"frames", side.frames}, {"bytes", side.bytes}, {"approximate", side.approximate}, {"toolchains", toolchains}};
}

Json figuresOf(const Coroutine* c) {
  if (!c) return nullptr;
  return {{"name", c->name},
          {"size", c->size},
          {"approximate", c->approximate},
          {"chain_peak_bytes", c->chain.peakBytes},
          {"chain_allocations", c->chain.allocations}};
}

std::string renderChanges(const Diff& diff, const Context&) {
  Json changes = Json::array();
  for (const Change& change : diff.changes) {
    Json objects = Json::array();
    for (const ObjectChange& object : change.objects) {
      Json json{{"name", object.name}, {"before", object.before}, {"after", object.after}};
      if (object.cause)
        json.update(
            {{"file", object.location.file}, {"line", object.location.line}, {"cause", spell(*object.cause).str()}});
      objects.push_back(std::move(json));
    }
    const Coroutine& latest = change.latest();
    changes.push_back({{"kind", spell(change.kind).str()},
                       {"name", latest.name},
                       {"file", latest.location.file},
                       {"line", latest.location.line},
                       {"before", figuresOf(change.before)},
                       {"after", figuresOf(change.after)},
                       {"objects", objects}});
  }
  return printDocument({{"schema_version", kDiffVersion},
                        {"before", sideOf(diff.before)},
                        {"after", sideOf(diff.after)},
                        {"unchanged", diff.unchanged},
                        {"changes", std::move(changes)}});
}

std::string renderValidation(const Validation& validation, const Context&) {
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

Json placed(Json json, const Location& where) {
  if (!where.file.empty()) json.update({{"file", where.file}, {"line", where.line}});
  return json;
}

Json figuresOf(const Totals& before, const Effect& effect) {
  Json json{{"bytes_before", before.bytes},
            {"bytes_after", effect.after.bytes},
            {"allocations_before", before.allocations},
            {"allocations_after", effect.after.allocations},
            {"better", Json::array()},
            {"worse", Json::array()},
            {"calls", Json::array()}};
  for (const auto& [key, frames] : {std::pair("better", &effect.better), std::pair("worse", &effect.worse)})
    for (const auto& [coroutine, size] : *frames)
      json[key].push_back(placed({{"symbol", coroutine->symbol},
                                  {"name", coroutine->name},
                                  {"size_before", coroutine->size},
                                  {"size_after", size}},
                                 coroutine->location));
  for (const auto& [caller, call, bytes] : effect.calls)
    json["calls"].push_back(placed(
        {{"caller", caller->name}, {"name", call->name}, {"elided", call->kind != CallKind::Elided}, {"bytes", bytes}},
        call->location));
  return json;
}

std::string renderTuning(const Tuning& tuning, const Context&) {
  Json document{{"schema_version", kTuningVersion},
                {"experiments", Json::array()},
                {"together", figuresOf(tuning.before, tuning.together)},
                {"fruitless", Json::array()},
                {"members", Json::array()}};
  for (const Experiment& experiment : llvm::concat<const Experiment>(tuning.experiments, tuning.fruitless)) {
    const Knob& knob = *experiment.knob;
    const Setting setting = experiment.setting ? *experiment.setting : Setting{knob.name};
    Json json = placed({{"kind", spell(knob.kind).str()}, {"change", setting.change}, {"arguments", setting.flags}},
                       knob.location);
    const bool worked = experiment.failure.empty();
    const Reason& remark = worked ? knob.caveat : experiment.failure;
    if (worked) json.update(figuresOf(tuning.before, experiment.effect));
    json.update({{worked ? "caveat" : "reason", word(remark)}, {"code", spell(remark.clauses.front().code).str()}});
    document[worked ? "experiments" : "fruitless"].push_back(std::move(json));
  }
  document["together"]["changes"] = Json::array();
  for (const Setting* setting : tuning.chosen) document["together"]["changes"].push_back(setting->change);
  for (const auto& [member, bytes, frames] : tuning.members)
    document["members"].push_back(placed(
        {{"name", member.path}, {"type", member.type}, {"size", member.size}, {"bytes", bytes}, {"frames", frames}},
        member.location));
  return printDocument(document);
}

void addHeap(llvm::ArrayRef<Holding> holdings, Json& json) {
  json["heap_bytes"] = bytesOf(holdings);
  for (const Holding& holding : holdings) {
    Json& held = json["heap"].emplace_back(Json{{"variable", holding.variable}, {"bytes", holding.bytes}});
    if (!holding.type.empty()) held["type"] = holding.type;
    if (!holding.member.empty()) held.update({{"member", holding.member}, {"member_bytes", holding.memberBytes}});
  }
}

Json figuresOf(const ShownFrame& frame) {
  Json json = placed({{"name", frame.name},
                      {"address", text("{0:x}", frame.address)},
                      {"gdb", debuggerCommandFor(frame)},
                      {"variables", Json::array()}},
                     frame.place);
  for (const ShownFrame::Value& value : frame.values)
    json["variables"].push_back({{"name", value.name}, {"value", value.text}, {"in_scope", value.isSure}});
  return json;
}

Json figuresOf(const LiveFrames& live) {
  const Coroutine& coroutine = live.coroutine;
  Json json = placed({{"symbol", coroutine.symbol},
                      {"name", coroutine.name},
                      {"size", coroutine.size},
                      {"count", live.count},
                      {"bytes", live.bytes()},
                      {"states", Json::array()}},
                     coroutine.location);
  for (const Parked& state : live.states)
    json["states"].push_back(placed({{"index", state.index}, {"count", state.count}}, state.location));
  if (coroutine.internal && !coroutine.units.empty()) json["unit"] = coroutine.units.front();
  if (coroutine.approximate) json["approximate"] = true;
  if (live.elided != 0) json["elided"] = live.elided;
  if (live.uncertain != 0) json["uncertain"] = live.uncertain;
  if (!live.folded.empty()) json["ambiguous"] = live.folded;
  if (live.analysed) json.update({{"needed", live.analysed->needed}, {"fixes_free", live.savingOf(live.bestFix())}});
  addHeap(live.heap, json);
  return json;
}

std::string renderInspection(const Inspection& inspection, const Context&) {
  Json frames = Json::array();
  Json stacks = Json::array();
  Bytes bytes = 0;
  for (const LiveFrames& live : inspection.frames) {
    frames.push_back(figuresOf(live));
    bytes += live.bytes();
  }
  for (const AsyncStack& stack : inspection.stacks) {
    Json json{{"symbols", Json::array()}, {"count", stack.count}, {"bytes", stack.bytes}, {"lines", stack.lines}};
    for (const std::uint64_t address : stack.addresses) json["addresses"].push_back(text("{0:x}", address));
    addHeap(stack.heap, json);
    for (const unsigned frame : stack.frames) json["symbols"].push_back(inspection.frames[frame].coroutine.symbol);
    for (const auto& [key, value] : stack.labels) json["labels"][key] = value;
    stacks.push_back(std::move(json));
  }
  const ProcessBytes& process = inspection.process;
  Json document(
      {{"schema_version", kInspectionVersion},
       {"allocator", nameOf(inspection.allocator)},
       {"upper_bound", llvm::any_of(inspection.frames, [](const LiveFrames& live) { return live.uncertain != 0; })},
       {"unread_bytes", inspection.unreadable + inspection.swapped},
       {"notes", notesOn(inspection)},
       {"bytes", bytes},
       {"process",
        {{"resident", process.resident},
         {"heap", process.heap},
         {"frames", bytes},
         {"held", process.held},
         {"shared", process.shared},
         {"held_is_lower_bound", inspection.allocator != Allocator::Glibc}}},
       {"frames", std::move(frames)},
       {"stacks", std::move(stacks)}});
  for (const ShownFrame& frame : inspection.shown) document["shown"].push_back(figuresOf(frame));
  return printDocument(document);
}

}  // namespace

extern const Format kJson{"json",           renderReport, renderReport,    renderChanges,
                          renderValidation, renderTuning, renderInspection};

}  // namespace corosize
