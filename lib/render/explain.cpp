#include "render/explain.h"

#include <llvm/ADT/STLExtras.h>

#include <llvm/ADT/StringExtras.h>

#include <map>

#include "model/size_class.h"
#include "model/spelling.h"
#include "render/columns.h"
#include "render/slots.h"
#include "render/tree.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

/// The lines of a first screen, less one for the command, and how many of them what to do can claim.
constexpr std::size_t kScreen = 23;
constexpr std::size_t kRemedyLines = 7;

constexpr std::size_t kMaxOthers = 6;

std::size_t linesIn(llvm::StringRef words) { return words.count('\n'); }

std::string printTitle(const Coroutine& coroutine, bool every, const Style& style) {
  const Cell size{sizeText(coroutine.size, coroutine) + " B", Tone::Bold};
  const Cell facts{text("   needs {0} B   {1}", neededText(coroutine), describe(coroutine.toolchain))};
  const std::string place = shortPlace(coroutine.location, every ? style.width : style.width / 2);
  const std::string name =
      shorten(coroutine.name, every ? SIZE_MAX : style.width - std::min(style.width / 2, place.size()) - 3);
  const Row first{{name, Tone::Bold}, {"   " + place, Tone::Cyan}};
  std::string lines = paragraph({first[0], first[1], {"   "}, size, facts}, style, {0, 2});
  if (linesIn(lines) > 1) lines = paragraph(first, style, {0, 2}) + paragraph({size, facts}, style);

  for (const Reason& note : coroutine.notes)
    lines += paragraph({{word(note), Tone::Yellow}}, style, {.maxLines = every ? SIZE_MAX : 2});
  lines += paragraph({{word(sizeClassRemark(coroutine)), Tone::Yellow}}, style);
  if (!coroutine.allocates)
    lines += paragraph({{"it never suspends once optimised, so its frame is not allocated"}}, style);
  return lines;
}

std::string printUnshared(const Frame& frame, bool every, const Style& style) {
  std::map<Reason, std::pair<std::size_t, Bytes>> groups;
  for (const Slot& slot : frame.slots)
    if (!slot.unshared.empty()) {
      auto& [count, bytes] = groups[slot.unshared];
      ++count;
      bytes += slot.size;
    }
  std::string lines;
  for (const auto& [why, group] : groups)
    if (every || group.second * 20 >= frame.size)
      lines += paragraph(
          {{"not shared: ", Tone::Bold},
           {text("{0} B in {1} could share other slots: {2}", group.second, counted(group.first, "slot"), word(why))}},
          style);
  return lines;
}

/// For someone who looks at a frame in a debugger.
std::string printIndices(const Coroutine& coroutine, llvm::ArrayRef<unsigned> shown, const Style& style) {
  std::vector<std::string> entries;
  bool omits = false;
  for (const auto [number, state] : llvm::enumerate(coroutine.states)) {
    if (!state.index || state.kind == StateKind::Final) continue;
    if (state.kind != StateKind::Initial && !llvm::is_contained(shown, number)) {
      omits = true;
      continue;
    }
    std::string& entry = entries.emplace_back(std::to_string(*state.index));
    for (const unsigned other : state.otherIndices) entry += text(" or {0}", other);
    entry += state.kind == StateKind::Initial ? " at the start" : " on " + stateText(coroutine, number);
  }
  const Slot* slot = indexSlotOf(coroutine);
  if (entries.empty() || !slot) return "";
  return paragraph({{text("for a debugger, the index at offset {0} is {1}{2}", slot->offset, llvm::join(entries, ", "),
                          omits ? ", ..." : ""),
                     Tone::Faint}},
                   style);
}

}  // namespace

Explanation explain(const Report& report, const Coroutine& coroutine, const ExplainOptions& options,
                    const Style& style) {
  const bool every = options.every;
  const std::string title = printTitle(coroutine, every, style) + "\n";
  const std::string remedies = "\n" + printRemedies(report, coroutine, options, style);
  const std::size_t taken =
      linesIn(title) + (options.search == FixSearch::Done ? kRemedyLines : std::min(linesIn(remedies), kRemedyLines));
  const SlotTable table = every ? printEverySlot(report, coroutine, style)
                                : printLargestSlots(report, coroutine, kScreen - std::min(kScreen, taken), style);
  const std::string rest =
      remedies + printUnshared(coroutine, every, style) + printIndices(coroutine, table.states, style);
  return {title + table.lines, (rest == "\n" ? "" : rest) + printChain(report, coroutine, style, every)};
}

std::string printExplanation(const Report& report, const Coroutine& coroutine, const ExplainOptions& options,
                             const Style& style) {
  const Explanation parts = explain(report, coroutine, options, style);
  return parts.layout + parts.rest;
}

std::string printOtherFrames(llvm::ArrayRef<const Coroutine*> frames, const Style& style) {
  const std::vector<ListedName> names = tellApart(namesOf(frames));
  std::vector<Row> rows;
  for (const auto [frame, name] : llvm::drop_begin(llvm::zip(frames, names))) {
    if (rows.size() == kMaxOthers) {
      rows.push_back({{}, {text("and {0} more", frames.size() - 1 - kMaxOthers)}});
      break;
    }
    const bool isTwin = llvm::count_if(frames, [&](const Coroutine* c) { return c->name == frame->name; }) > 1;
    const std::string unit =
        isTwin && frame->units != frames.front()->units && !frame->units.empty() ? "in " + frame->units.front() : "";
    rows.push_back({{sizeText(frame->size, *frame) + " B", Tone::Bold},
                    {name.whole, Tone::Plain, std::bind_front(&ListedName::within, &name)},
                    {unit, Tone::Cyan}});
  }
  if (rows.empty()) return "";
  return "\n" +
         paragraph({{"other instantiations and layouts", Tone::Bold}, {"; --full explains each", Tone::Faint}}, style) +
         layOut(rows, "r21", style, "    ");
}

}  // namespace corosize
