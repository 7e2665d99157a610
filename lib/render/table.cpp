#include "render/table.h"

#include <llvm/ADT/STLExtras.h>

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

#include "model/size_class.h"
#include "model/spelling.h"
#include "render/columns.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kRoomy = 110;

std::vector<const Coroutine*> listedIn(const Report& report) {
  std::vector<const Coroutine*> listed;
  for (const Coroutine& coroutine : report.coroutines)
    if (coroutine.listed) listed.push_back(&coroutine);
  return listed;
}

std::uint64_t weightOf(const Coroutine& coroutine, SortKey key) {
  switch (key) {
    case SortKey::Rare:
    case SortKey::Size: return coroutine.size;
    case SortKey::Chain: return coroutine.chain.peakBytes;
    case SortKey::Allocations: return coroutine.chain.allocations;
    case SortKey::Waste: return coroutine.size - std::min(coroutine.size, coroutine.needed);
    case SortKey::Allocated: return coroutine.allocatedBytes();
    case SortKey::Live: return coroutine.liveBytes();
  }
  return 0;
}

std::string note(const std::string& words, const Style& style) { return paragraph({{words}}, style, {0, 2}); }

/// A name that is broken could not be searched for.
Cell oneLine(const std::function<std::string(std::size_t)>& within, Tone tone = Tone::Plain) {
  return {within(SIZE_MAX), tone, within, /*wraps=*/false};
}

std::string largestText(const Coroutine& coroutine, std::size_t width) {
  constexpr std::size_t kLongestWord = 20;
  const std::vector<const Occupant*> occupants = largestOccupants(coroutine);
  if (occupants.empty()) return "";
  const Occupant& largest = *occupants.front();
  // The facts give way before a word of the name is cut.
  const std::size_t least = std::min(shorten(largest.name, 0).size(), kLongestWord);
  const auto nameWithin = [&](std::size_t room) { return abridge(shorten(largest.name, room), room); };
  for (const std::string& facts :
       {text(" ({0} B, {1})", largest.size, spell(largest.cause)), text(" ({0} B)", largest.size)})
    if (least + facts.size() <= width) return nameWithin(width - facts.size()) + facts;
  return nameWithin(std::max(width, least));
}

std::string describeSkipped(const Report& report, const Style& style) {
  constexpr std::size_t kMaxNamed = 3;
  std::vector<std::string> templates;
  std::string lines;
  std::size_t others = 0;
  for (const Skipped& skipped : report.skipped)
    if (skipped.kind == SkippedKind::Template)
      templates.push_back(shorten(skipped.name, 0));
    else if (skipped.kind == SkippedKind::Coroutine && ++others <= kMaxNamed)
      lines += paragraph({{text("skipped {0} at {1}: {2}", shorten(skipped.name, 60), placeText(skipped.location),
                                word(skipped.reason))}},
                         style, {0, 2});
  if (others > kMaxNamed) lines += text("and {0} more, which --format json lists\n", others - kMaxNamed);
  if (templates.empty()) return lines;
  return lines +
         paragraph({{text("skipped {0} never instantiated: {1}",
                          counted(templates.size(), "template") + (templates.size() == 1 ? " that is" : " that are"),
                          llvm::join(llvm::ArrayRef(templates).take_front(kMaxNamed), ", ") +
                              (templates.size() > kMaxNamed ? ", ..." : ""))}},
                   style, {0, 0, 1});
}

std::string summary(const Report& report, const std::vector<const Coroutine*>& listed, std::size_t hidden,
                    const Style& style) {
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
  return lines + describeSkipped(report, style);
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

std::string chainFootnotes(const std::vector<const Coroutine*>& listed, const Style& style) {
  std::string lines;
  if (llvm::any_of(listed, [](const Coroutine* c) { return c->chain.bound != Bound::Complete; }))
    lines = note("+ at least: the chain is recursive or has an unknown callee; `corosize explain` says which", style) +
            describeLacks(listed);
  std::set<std::string> notes;
  for (const Coroutine* coroutine : listed)
    for (const Reason& note : coroutine->chain.notes) notes.insert(word(note));
  for (const std::string& words : notes) lines += note("note: " + words, style);
  return lines;
}

std::string describeBudget(const TableOptions& options) {
  if (!options.overBudget) return "";
  if (options.overBudget->empty()) return "No frame is over its budget.";
  return text("! over budget: {0}; `corosize check` fails on that", counted(options.overBudget->size(), "frame"));
}

std::size_t keepTop(std::vector<Row>& rows, std::size_t top) {
  const std::size_t hidden = top != 0 && rows.size() - 1 > top ? rows.size() - 1 - top : 0;
  rows.resize(rows.size() - hidden);
  return hidden;
}

}  // namespace

std::string printCoroutines(const Report& report, const TableOptions& options, const Style& style) {
  std::vector<const Coroutine*> listed = listedIn(report);
  if (listed.empty()) return summary(report, listed, 0, style);
  llvm::stable_sort(listed, [&](const Coroutine* a, const Coroutine* b) {
    return weightOf(*a, options.sort) > weightOf(*b, options.sort);
  });
  const bool mixed =
      llvm::any_of(listed, [&](const Coroutine* c) { return c->toolchain != listed.front()->toolchain; });
  const bool stacks = llvm::any_of(listed, [](const Coroutine* c) { return c->stack.has_value(); });
  const bool profiled = listed.front()->created.has_value();
  const bool live = listed.front()->live.has_value();
  const std::size_t shown = options.top == 0 ? listed.size() : std::min(options.top, listed.size());
  const llvm::ArrayRef<const Coroutine*> top = llvm::ArrayRef(listed).take_front(shown);
  const bool classes = llvm::any_of(top, [](const Coroutine* c) { return classJustMissed(*c).has_value(); });
  const std::vector<ListedName> names = tellApart(namesOf(top));
  const auto isOver = [&](const Coroutine* c) { return options.overBudget && options.overBudget->contains(c); };

  std::vector<Row> rows{heading({profiled ? "allocated bytes" : "", profiled ? "created" : "", live ? "live bytes" : "",
                                 live ? "count" : "", "size", classes ? "class" : "", "needed", "chain", "allocs",
                                 stacks ? "stack" : "", "coroutine", "where", "largest", mixed ? "compiler" : ""})};
  for (const auto [coroutine, name] : llvm::zip(top, names)) {
    const std::optional<SizeClass> sizeClass = classJustMissed(*coroutine);
    rows.push_back({{profiled ? sizeText(coroutine->allocatedBytes(), *coroutine) : "", Tone::Bold},
                    {profiled ? std::to_string(coroutine->created.value_or(0)) : ""},
                    {live ? sizeText(coroutine->liveBytes(), *coroutine) : "", Tone::Bold},
                    {live ? std::to_string(coroutine->live.value_or(0)) : ""},
                    {(isOver(coroutine) ? "! " : "") + sizeText(coroutine->size, *coroutine),
                     isOver(coroutine) ? Tone::Red : Tone::Bold},
                    {sizeClass ? std::to_string(sizeClass->taken)
                     : classes ? "-"
                               : "",
                     sizeClass ? Tone::Yellow : Tone::Faint},
                    {neededText(*coroutine)},
                    {chainText(coroutine->chain, coroutine->approximate)},
                    {std::to_string(coroutine->chain.allocations)},
                    {coroutine->stack ? std::to_string(*coroutine->stack)
                     : stacks         ? "?"
                                      : ""},
                    oneLine(std::bind_front(&ListedName::within, &name)),
                    oneLine(std::bind_front(shortPlace, std::cref(coroutine->location)), Tone::Cyan),
                    oneLine(std::bind_front(largestText, std::cref(*coroutine))),
                    {mixed ? describe(coroutine->toolchain) : ""}});
  }
  // Where room is short, names and places matter more than the largest object.
  if (style.width < kRoomy && !fitsAsItIs(rows, "rrrrrrrrrrllll", style))
    for (Row& row : rows) row.end()[-2] = {};
  return layOut(rows, "rrrrrrrrrr532l", style) + summary(report, listed, listed.size() - shown, style) +
         note(describeBudget(options), style) +
         note(classes ? "class: what jemalloc gives a frame that is just over a size class" : "", style) +
         chainFootnotes(listed, style);
}

std::string typeText(const TypeCost& cost, std::size_t width) {
  constexpr llvm::StringLiteral kFrameOf = "frame of ";
  if (!cost.isFrame) return abridge(cost.type, width);
  return kFrameOf.str() + shorten(cost.type, width - std::min(width, kFrameOf.size()));
}

std::string printTypes(const Report& report, const TableOptions& options, const Style& style) {
  const std::vector<const Coroutine*> listed = listedIn(report);
  if (listed.empty()) return summary(report, listed, 0, style);
  std::vector<Row> rows{heading({"total", "frames", "each", "type", "largest member"})};
  for (const TypeCost& cost : costsByType(report)) {
    const Member* member = cost.largestMember;
    rows.push_back({{(cost.approximate ? "~" : "") + std::to_string(cost.bytes), Tone::Bold},
                    {std::to_string(cost.frames)},
                    {std::to_string(cost.size)},
                    oneLine(std::bind_front(typeText, cost)),
                    {member ? text("{0} ({1} B)", member->path, member->size) : ""}});
  }
  const std::size_t hidden = keepTop(rows, options.top);
  return layOut(rows, "rrr1l", style) + summary(report, listed, hidden, style);
}

}  // namespace corosize
