// One file that needs no other: page/ with the report's data in it.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <nlohmann/json.hpp>

#include "chain/peak.h"
#include "model/json.h"
#include "model/spelling.h"
#include "render/findings.h"
#include "render/format.h"
#include "render/style.h"
#include "render/wording.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr llvm::StringLiteral kPage =
#include "page.inc"
    ;

constexpr unsigned kMaxLinesShown = 2000;
constexpr std::size_t kMaxLineBytes = 500;

Json occupantsOf(const Coroutine& coroutine) {
  Json occupants = Json::array();
  for (const Slot& slot : coroutine.slots)
    for (const Occupant& occupant : slot.occupants) {
      const Location where = occupant.call.value_or(occupant.location);
      Json json{{"offset", slot.offset},
                {"size", occupant.size},
                {"name", occupant.name},
                {"cause", spell(occupant.cause).str()}};
      if (!occupant.type.empty()) json["type"] = shorten(occupant.type, 70);
      if (!occupant.detail.empty()) json["detail"] = word(occupant.detail);
      if (where.file == coroutine.location.file) json["line"] = where.line;
      if (!occupant.held.empty()) json["held"] = occupant.held;
      if (!occupant.needed.empty()) json["needed"] = occupant.needed;
      for (const Member& member : occupant.members)
        json["members"].push_back({{"path", member.path},
                                   {"size", member.size},
                                   {"place", placeText(member.location)},
                                   {"sizedBy", member.sizedBy}});
      occupants.push_back(std::move(json));
    }
  return occupants;
}

Json fixesOf(const Coroutine& coroutine, Sources& sources) {
  Json fixes = Json::array();
  for (const Fix& fix : coroutine.fixes) {
    Json hunks = Json::array();
    for (const Hunk& hunk : sources.hunksOf(fix))
      hunks.push_back({{"place", placeText(hunk.location)}, {"removed", hunk.removed}, {"added", hunk.added}});
    fixes.push_back({{"title", describeFix(fix, coroutine.approximate)}, {"hunks", std::move(hunks)}});
  }
  return fixes;
}

/// Unlisted coroutines and plain functions appear only in chains, and need no more than this.
Json linkOf(const AwaitGraph::Node& node) {
  const Coroutine* coroutine = node.coroutine;
  Json calls = Json::array();
  for (const auto [site, share] : llvm::zip(node.worst, node.shares))
    if (const AwaitGraph::Node* callee = costliest(node.callees[site]))
      calls.push_back(
          {{"callee", callee->index}, {"bytes", share}, {"elided", node.calls->sites[site].kind == CallKind::Elided}});
  return {{"label", shorten(*node.name, 60)},
          {"own", coroutine && coroutine->allocates ? coroutine->size : 0},
          {"approximate", coroutine && coroutine->approximate},
          {"calls", std::move(calls)}};
}

void addDetails(const Coroutine& coroutine, Sources& sources, Json& json) {
  Json states = Json::array();
  for (const State& state : coroutine.states)
    states.push_back({{"kind", spell(state.kind).str()}, {"line", state.line}});
  const auto worded = [](llvm::ArrayRef<Reason> reasons) { return llvm::map_to_vector(reasons, word); };
  auto notes = worded(coroutine.notes);
  for (const Remark& note : coroutine.refusals)
    notes.push_back("No fix at " + placeText(note.location) + ": " + word(note.reason));
  for (const Remark& note : coroutine.advice)
    notes.push_back("Advice for " + placeText(note.location) + ": " + word(note.reason));
  const Chain& chain = coroutine.chain;
  json.update({{"name", coroutine.name},
               {"file", coroutine.location.file},
               {"line", coroutine.location.line},
               {"endLine", coroutine.endLine},
               {"size", coroutine.size},
               {"needed", coroutine.needed},
               {"toolchain", describe(coroutine.toolchain)},
               {"peak", chain.peakBytes},
               {"peakText", chainText(chain, coroutine.approximate)},
               {"allocations", chain.allocations},
               {"unknown", worded(chain.unknown)},
               {"bytesPerLevel", chain.bytesPerLevel},
               {"notes", notes}});
  if (coroutine.live) json["liveBytes"] = coroutine.liveBytes();
  json["states"] = std::move(states);
  json["occupants"] = occupantsOf(coroutine);
  json["fixes"] = fixesOf(coroutine, sources);
}

/// Only the coroutines' own lines, so that the page does not give away the rest of each file.
Json linesOf(const Report& report, Sources& sources) {
  std::map<std::string, std::map<std::string, std::string>> files;
  for (const Coroutine& coroutine : report.coroutines) {
    const Location& start = coroutine.location;
    for (unsigned line = start.line;
         coroutine.listed && line <= coroutine.endLine && line - start.line < kMaxLinesShown; ++line) {
      const std::optional<llvm::StringRef> words = sources.line(start.file, line);
      if (!words) break;
      files[start.file][std::to_string(line)] = words->take_front(kMaxLineBytes);
    }
  }
  // As lists of pairs, since an ordered object takes quadratic time to fill.
  Json lines = Json::array();
  for (const auto& [file, numbered] : files)
    lines.push_back(
        Json::array({file, std::vector<std::pair<std::string, std::string>>(numbered.begin(), numbered.end())}));
  return lines;
}

std::string render(const Report& report, const Context& context) {
  Sources& sources = context.sources;
  const AwaitGraph graph(report);
  Json nodes = Json::array();
  for (const AwaitGraph::Node& node : graph.nodes()) {
    Json json = linkOf(node);
    if (node.coroutine && node.coroutine->listed && !node.original) addDetails(*node.coroutine, sources, json);
    nodes.push_back(std::move(json));
  }
  Json skipped = Json::array();
  for (const Skipped& entry : report.skipped)
    skipped.push_back(
        {{"name", entry.name}, {"reason", word(entry.reason)}, {"failed", entry.kind == SkippedKind::Unit}});
  Json data{{"version", COROSIZE_VERSION}, {"skipped", std::move(skipped)}, {"sources", nullptr}, {"nodes", nullptr}};
  data["sources"] = linesOf(report, sources);
  data["nodes"] = std::move(nodes);

  const auto [head, tail] = kPage.split("REPORT_DATA");
  std::string page = head.str();
  // With no "<" in it, nothing in the data can end its element. The script adds text only as text nodes.
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<')
      page += "\\u003c";
    else
      page += c;
  }
  return page + tail.str();
}

}  // namespace

extern const Format kHtml{.name = "html", .frames = render};

}  // namespace corosize
