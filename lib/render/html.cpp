// One file that needs no other: page/ with the report's data in it. page/data.d.ts has the fields.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <nlohmann/json.hpp>

#include "chain/bound.h"
#include "model/identity.h"
#include "model/size_class.h"
#include "model/spelling.h"
#include "render/format.h"
#include "render/html_results.h"
#include "render/slots.h"
#include "render/tree.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

using Node = AwaitGraph::Node;

constexpr llvm::StringLiteral kPage =
#include "page.inc"
    ;

constexpr unsigned kMaxLinesShown = 2000;
constexpr std::size_t kMaxLineBytes = 500;
constexpr std::size_t kMaxTypeBytes = 70;
constexpr std::size_t kMaxChildBytes = 36;
constexpr std::size_t kMaxTypes = 25;
constexpr std::size_t kMaxUnknown = 100;

Json occupantOf(const Coroutine& coroutine, const Slot& slot, const Occupant& occupant) {
  const auto isHere = [&](const Location& where) {
    return where.file == coroutine.location.file && where.line >= coroutine.location.line &&
           where.line <= coroutine.endLine;
  };
  Json json{{"offset", slot.offset},
            {"size", occupant.size},
            {"name", occupant.cause == Cause::ChildFrame ? shorten(occupant.name, kMaxChildBytes) : occupant.name},
            {"cause", spell(occupant.cause).str()},
            {"why", whyText(occupant)}};
  if (!occupant.type.empty()) json["type"] = abridge(occupant.type, kMaxTypeBytes);
  if (const Location where = occupant.call.value_or(occupant.location); isHere(where))
    json["line"] = where.line;
  else if (occupant.cause == Cause::Parameter)  // Clang may give the place of an earlier declaration.
    json["line"] = coroutine.location.line;
  if (occupant.location.line != 0 && !isHere(occupant.location)) json["place"] = shortPlace(occupant.location, 40);
  for (unsigned state = 0; state < coroutine.states.size() && !isOverhead(occupant.cause); ++state)
    if (const SlotUse use = useAt(slot, occupant, state); use != SlotUse::Free)
      json[use == SlotUse::Needed ? "needed" : "held"].push_back(state);
  for (const Member& member : occupant.members)
    json["members"].push_back(
        {{"size", member.size},
         {"words", text("{0} B in {1}, {2}{3}", member.size, member.path, shortPlace(member.location, 24),
                        member.sizedBy.empty() ? "" : ", sized by " + member.sizedBy)}});
  return json;
}

Json fixesOf(const Report& report, const Coroutine& coroutine, Sources& sources) {
  Json fixes = Json::array();
  for (const Fix& fix : coroutine.fixes) {
    Json hunks = Json::array();
    for (const Hunk& hunk : sources.hunksOf(fix))
      hunks.push_back({{"place", placeText(hunk.location)}, {"removed", hunk.removed}, {"added", hunk.added}});
    fixes.push_back({{"result", resultOf(fix)},
                     {"title", fix.title},
                     {"doubts", llvm::map_to_vector(fix.doubts, word)},
                     {"safe", fix.safety == Safety::Safe},
                     {"saves", fix.sizeBefore - std::min(fix.sizeBefore, fix.sizeAfter)},
                     {"command", shellLines(commandFor(report, coroutine, fix))},
                     {"hunks", std::move(hunks)}});
  }
  return fixes;
}

Json callsOf(const Node& caller, llvm::ArrayRef<Link> links) {
  Json calls = Json::array();
  for (const Link& link : links)
    calls.push_back({{"callee", link.step.callee->index},
                     {"place", whereText(link)},
                     {"remark", describeLink(caller, link)},
                     {"bytes", link.bytes},
                     {"alive", link.alive},
                     {"runs", link.runs},
                     {"whole", link.isWhole()},
                     {"elided", link.step.isElided}});
  return calls;
}

/// An unlisted coroutine appears only in chains, and needs no more than this.
Json nodeOf(const Node& node, const PageIndex& index) {
  if (!node.coroutine) return nullptr;
  Json json = index.mention(node.coroutine, *node.name);
  json.update({{"size", node.coroutine->size},
               {"approximate", node.coroutine->approximate},
               {"allocates", node.coroutine->allocates},
               {"peakText", chainText(node.chain, false)}});
  json["worst"] = callsOf(node, linksOf(node).worst);
  return json;
}

Json chainDataOf(const Node& node, const Coroutine& coroutine) {
  const Chain& chain = coroutine.chain;
  const std::vector<Reason> unknown = unknownsOf(node, kMaxUnknown + 1);
  auto notes = llvm::map_to_vector(chain.notes, word);
  if (const std::string recursion = describeRecursion(chain); !recursion.empty())
    notes.push_back("Recursive: " + recursion);
  return {{"node", node.index},
          {"peak", chain.peakBytes},
          {"peakText", chainText(chain, coroutine.approximate)},
          {"allocations", chain.allocations},
          {"others", callsOf(node, linksOf(node).others)},
          {"unknown", llvm::map_to_vector(llvm::ArrayRef(unknown).take_front(kMaxUnknown), describeUnknown)},
          {"moreUnknown", unknown.size() > kMaxUnknown},
          {"chainNotes", notes}};
}

Json detailsOf(const Report& report, const PageIndex::Entry& entry, const Node& node, const Context& context) {
  const Coroutine& coroutine = *entry.coroutine;
  Json json = chainDataOf(node, coroutine);
  json.update({{"id", entry.id},
               {"name", shorten(coroutine.name, SIZE_MAX)},
               {"label", entry.label},
               {"file", coroutine.location.file},
               {"line", coroutine.location.line},
               {"endLine", coroutine.endLine},
               {"toolchain", describe(coroutine.toolchain)},
               {"approximate", coroutine.approximate},
               {"size", coroutine.size},
               {"sizeClass", word(sizeClassRemark(coroutine))},
               {"needed", coroutine.needed},
               {"explained", coroutine.basis != Basis::Binary},
               {"notes", llvm::map_to_vector(coroutine.notes, word)},
               {"advice", adviceOn(coroutine)},
               {"stays", reasonsToStay(coroutine, context.fixSearch, /*every=*/true)},
               {"states", Json::array()},
               {"occupants", Json::array()}});
  if (coroutine.live) json["liveBytes"] = coroutine.liveBytes();
  for (const State& state : coroutine.states)
    json["states"].push_back({{"kind", spell(state.kind).str()}, {"line", state.line}, {"column", state.column}});
  for (const Slot& slot : coroutine.slots)
    for (const Occupant& occupant : slot.occupants) json["occupants"].push_back(occupantOf(coroutine, slot, occupant));
  json["fixes"] = fixesOf(report, coroutine, context.sources);
  return json;
}

/// The positions among the listed coroutines of those that count for each of `costs`.
std::vector<std::vector<std::size_t>> holdersOf(llvm::ArrayRef<TypeCost> costs, const PageIndex& index) {
  std::vector<std::vector<std::size_t>> holders(costs.size());
  Report alone;
  alone.coroutines.emplace_back().listed = true;
  for (const auto [position, entry] : llvm::enumerate(index.entries())) {
    alone.coroutines.front().slots = entry.coroutine->slots;
    for (const TypeCost& own : costsByType(alone))
      for (auto [cost, its] : llvm::zip(costs, holders))
        if (own.type == cost.type && (own.size == cost.size || !mentionsLambda(own.type))) its.push_back(position);
  }
  return holders;
}

Json typesOf(const Report& report, const PageIndex& index) {
  Json types = Json::array();
  std::vector<TypeCost> costs = costsByType(report);
  costs.resize(std::min(costs.size(), kMaxTypes));
  for (const auto [cost, holders] : llvm::zip(costs, holdersOf(costs, index))) {
    const Member* member = cost.largestMember;
    types.push_back({{"type", typeText(cost, kMaxTypeBytes)},
                     {"bytes", cost.bytes},
                     {"size", cost.size},
                     {"frames", holders},
                     {"approximate", cost.approximate},
                     {"member", member ? text("{0} B in {1}", member->size, member->path) : ""}});
  }
  return types;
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

Json dataOf(const Report& report, const Context& context) {
  const AwaitGraph graph(report);
  const PageIndex index(report, context.sources);
  // All keys come first, since an ordered object copies its values as it grows.
  Json data;
  for (const char* key : {"nodes", "coroutines", "sources", "skipped", "types", "untried", "tuning", "live"})
    data[key] = Json::array();
  for (const Node& node : graph.nodes()) data["nodes"].push_back(nodeOf(node, index));
  for (const PageIndex::Entry& entry : index.entries())
    data["coroutines"].push_back(
        detailsOf(report, entry, graph.nodes()[entry.coroutine - report.coroutines.data()], context));
  for (const Skipped& entry : report.skipped)
    data["skipped"].push_back(
        {{"name", entry.name}, {"reason", word(entry.reason)}, {"kind", spell(entry.kind).str()}});
  data["sources"] = linesOf(report, context.sources);
  data["types"] = typesOf(report, index);
  data["untried"] = whyNoFixes(report, context.fixSearch);
  data["tuning"] = context.tuning ? pageDataOf(*context.tuning, index) : Json();
  data["live"] =
      context.measurement && context.measurement->hasLive ? pageDataOf(*context.measurement, report, index) : Json();
  return data;
}

std::string render(const Report& report, const Context& context) {
  const auto [head, tail] = kPage.split("REPORT_DATA");
  std::string page = head.str();
  // With no "<" in it, nothing in the data can end its element. The script adds text only as text nodes.
  for (const char c : dataOf(report, context).dump(-1, ' ', false, Json::error_handler_t::replace)) {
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
