#include "render/table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

#include "model/spelling.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

std::vector<const Coroutine*> listedIn(const Report& report) {
  std::vector<const Coroutine*> listed;
  for (const Coroutine& coroutine : report.coroutines)
    if (coroutine.listed) listed.push_back(&coroutine);
  return listed;
}

std::uint64_t weightOf(const Coroutine& coroutine, SortKey key) {
  switch (key) {
    case SortKey::Size: return coroutine.size;
    case SortKey::Chain: return coroutine.chain.peakBytes;
    case SortKey::Allocations: return coroutine.chain.allocations;
    case SortKey::Waste: return coroutine.size - std::min(coroutine.size, coroutine.needed);
    case SortKey::Live: return coroutine.liveBytes();
  }
  return 0;
}

std::string largestText(const Coroutine& coroutine, std::size_t width) {
  const std::vector<const Occupant*> occupants = largestOccupants(coroutine);
  if (occupants.empty()) return "";
  const Occupant& largest = *occupants.front();
  return text("{0} ({1} B, {2})", shorten(largest.name, width), largest.size, spell(largest.cause));
}

/// The end of a long path tells most.
std::string shortPlace(const Location& location, std::size_t width) {
  const std::string whole = placeText(location);
  llvm::StringRef place = whole;
  while (place.size() + 4 > width && whole.size() > width && place.contains('/')) place = place.split('/').second;
  return place.size() == whole.size() ? whole : ".../" + place.str();
}

std::string summary(const Report& report, const std::vector<const Coroutine*>& listed, std::size_t hidden) {
  std::set<std::string> toolchains;
  std::set<std::string> notes;
  for (const Coroutine* coroutine : listed) {
    toolchains.insert(describe(coroutine->toolchain));
    for (const Reason& note : coroutine->notes)
      if (llvm::is_contained({Code::CompilerFailed, Code::NotEmitted, Code::RoundedSize}, note.code()))
        notes.insert("~ " + word(note));
      else if (llvm::is_contained({Code::WithoutLto, Code::WithoutCfi}, note.code()))
        notes.insert(word(note));
  }
  std::string lines;
  if (!listed.empty())
    lines = text("\n{0}{1}; sizes in bytes, for {2}\n", counted(listed.size(), "coroutine"),
                 hidden != 0 ? text(" ({0} more rows without --top)", hidden) : "",
                 printable(llvm::join(toolchains, ", ")));
  else
    lines = anyUnitFailed(report) ? "No coroutine found in the units that could be analysed.\n"
                                  : "No coroutine found. Those in system headers are listed only with --all.\n";
  for (const std::string& note : notes) lines += printable(note) + "\n";
  for (const Skipped& skipped : report.skipped)
    if (skipped.kind != SkippedKind::Unit)
      lines += printable(text("skipped {0} at {1}: {2}", shorten(skipped.name, 60), placeText(skipped.location),
                              word(skipped.reason))) +
               "\n";
  return lines;
}

/// Which definitions would complete the most chains?
std::string describeLacks(const std::vector<const Coroutine*>& listed) {
  constexpr std::size_t kMaxFiles = 5;
  std::map<std::string, std::size_t> counts;
  for (const Coroutine* coroutine : listed)
    for (const std::string& file : coroutine->chain.lacks) ++counts[file];
  std::vector<std::pair<std::string, std::size_t>> files(counts.begin(), counts.end());
  llvm::stable_sort(files, [](const auto& a, const auto& b) { return a.second > b.second; });
  std::string lines =
      files.empty() ? "" : "  To complete chains, analyse the sources that define what these files declare:\n";
  for (const auto& [file, count] : llvm::ArrayRef(files).take_front(kMaxFiles))
    lines += text("    {0} ({1})\n", printable(file), counted(count, "chain"));
  return lines;
}

std::string chainFootnotes(const std::vector<const Coroutine*>& listed) {
  std::string lines;
  if (llvm::any_of(listed, [](const Coroutine* c) { return c->chain.bound != Bound::Complete; }))
    lines = "+ at least: the chain is recursive or has an unknown callee; `corosize explain` says which\n" +
            describeLacks(listed);
  std::set<std::string> notes;
  for (const Coroutine* coroutine : listed)
    for (const Reason& note : coroutine->chain.notes) notes.insert(word(note));
  for (const std::string& note : notes) lines += text("note: {0}\n", printable(note));
  return lines;
}

std::size_t keepTop(std::vector<Row>& rows, std::size_t top) {
  const std::size_t hidden = top != 0 && rows.size() - 1 > top ? rows.size() - 1 - top : 0;
  rows.resize(rows.size() - hidden);
  return hidden;
}

}  // namespace

std::string printCoroutines(const Report& report, const TableOptions& options, const Style& style) {
  std::vector<const Coroutine*> listed = listedIn(report);
  if (listed.empty()) return summary(report, listed, 0);
  llvm::stable_sort(listed, [&](const Coroutine* a, const Coroutine* b) {
    return weightOf(*a, options.sort) > weightOf(*b, options.sort);
  });
  const bool mixed =
      llvm::any_of(listed, [&](const Coroutine* c) { return c->toolchain != listed.front()->toolchain; });
  const bool stacks = llvm::any_of(listed, [](const Coroutine* c) { return c->stack.has_value(); });
  const bool live = listed.front()->live.has_value();
  const std::size_t room = std::max<std::size_t>(style.width, 100) - 50;

  std::vector<Row> rows{heading({live ? "live bytes" : "", live ? "count" : "", "size", "needed", "chain", "allocs",
                                 stacks ? "stack" : "", "coroutine", "where", "largest", mixed ? "compiler" : ""})};
  for (const Coroutine* coroutine : listed)
    rows.push_back({{live ? sizeText(coroutine->liveBytes(), *coroutine) : "", Tone::Bold},
                    {live ? std::to_string(coroutine->live.value_or(0)) : ""},
                    {sizeText(coroutine->size, *coroutine), Tone::Bold},
                    {sizeText(coroutine->needed, *coroutine)},
                    {chainText(coroutine->chain, coroutine->approximate)},
                    {std::to_string(coroutine->chain.allocations)},
                    {coroutine->stack ? std::to_string(*coroutine->stack)
                     : stacks         ? "?"
                                      : ""},
                    {shorten(coroutine->name, room / 2)},
                    {shortPlace(coroutine->location, room / 3), Tone::Cyan},
                    {largestText(*coroutine, room / 4)},
                    {mixed ? describe(coroutine->toolchain) : ""}});
  const std::size_t hidden = keepTop(rows, options.top);
  return layOut(rows, "rrrrrrrllll", style) + summary(report, listed, hidden) + chainFootnotes(listed);
}

std::vector<TypeCost> costsByType(const Report& report) {
  std::map<std::string, TypeCost> types;
  for (const Coroutine* coroutine : listedIn(report)) {
    std::set<std::string> seen;
    for (const Occupant* occupant : largestOccupants(*coroutine)) {
      llvm::StringRef type = occupant->type;
      if (!type.ends_with("*") && !type.ends_with("&")) type.consume_front("const ");
      const std::string name = occupant->cause == Cause::ChildFrame ? "frame of " + occupant->name
                               : type.empty()                       ? "(unknown)"
                                                                    : type.str();
      TypeCost& cost = types.try_emplace(name, TypeCost{name}).first->second;
      cost.bytes += occupant->size;
      cost.size = std::max(cost.size, occupant->size);
      cost.frames += seen.insert(name).second;
      cost.approximate = cost.approximate || coroutine->approximate;
      if (!cost.largestMember && !occupant->members.empty()) cost.largestMember = &occupant->members.front();
    }
  }
  std::vector<TypeCost> costs;
  llvm::append_range(costs, llvm::make_second_range(types));
  llvm::stable_sort(costs, [](const TypeCost& a, const TypeCost& b) { return a.bytes > b.bytes; });
  return costs;
}

std::string printTypes(const Report& report, const TableOptions& options, const Style& style) {
  const std::vector<const Coroutine*> listed = listedIn(report);
  if (listed.empty()) return summary(report, listed, 0);
  std::vector<Row> rows{heading({"total", "frames", "each", "type", "largest member"})};
  for (const TypeCost& cost : costsByType(report)) {
    const Member* member = cost.largestMember;
    rows.push_back({{(cost.approximate ? "~" : "") + std::to_string(cost.bytes), Tone::Bold},
                    {std::to_string(cost.frames)},
                    {std::to_string(cost.size)},
                    {shorten(cost.type, style.width / 2)},
                    {member ? text("{0} ({1} B)", member->path, member->size) : ""}});
  }
  const std::size_t hidden = keepTop(rows, options.top);
  return layOut(rows, "rrrll", style) + summary(report, listed, hidden);
}

}  // namespace corosize
