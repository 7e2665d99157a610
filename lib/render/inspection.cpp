#include "render/inspection.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "binary/demangle.h"
#include "inspect/memory.h"
#include "model/spelling.h"
#include "render/columns.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxStates = 3;
constexpr std::size_t kMaxHoldings = 4;
constexpr std::size_t kMaxDepth = 12;

std::string parkedText(const LiveFrames& live) {
  std::vector<std::string> parts;
  std::string file;
  std::vector<Parked> states;
  for (const Parked& state : live.states)
    if (const auto same = llvm::find_if(states, [&](const Parked& s) { return s.location == state.location; });
        same != states.end() && state.location.line != 0)
      same->count += state.count;
    else
      states.push_back(state);
  for (const Parked& state : llvm::ArrayRef(states).take_front(kMaxStates)) {
    const Location& at = state.location;
    const llvm::StringRef name =
        at.line == 0 || std::exchange(file, at.file) == at.file ? "" : llvm::sys::path::filename(at.file);
    parts.push_back(at.line == 0 ? text("{0} at index {1}", grouped(state.count), state.index)
                                 : text("{0} on {1}:{2}", grouped(state.count), name, at.line));
  }
  if (states.size() > kMaxStates) parts.push_back(text("and {0} more", counted(states.size() - kMaxStates, "place")));
  return llvm::join(parts, "   ");
}

std::vector<std::string> remarksOn(const LiveFrames& live, std::size_t width) {
  std::vector<std::string> remarks;
  if (live.elided != 0) remarks.push_back(text("and {0} inside other frames", grouped(live.elided)));
  if (!live.folded.empty())
    remarks.push_back(text("or {0}{1}: the linker gave them the same code",
                           shorten(nameOfSymbol(live.folded.front()), width),
                           live.folded.size() == 1 ? "" : text(" and {0} more", live.folded.size() - 1)));
  if (!live.analysed || live.count == 0) return remarks;
  const std::string see = text("see `corosize explain {0}`", placeText(live.analysed->location));
  const Fix* best = live.bestFix();
  if (best && best->safety != Safety::Safe && live.analysed->fixes.front().safety == Safety::Safe)
    remarks.push_back(text("a safe fix frees {0}", amount(live.savingOf(&live.analysed->fixes.front()))));
  if (best)
    remarks.push_back(
        text("{0} frees {1}; {2}",
             best->safety == Safety::Safe ? "a safe fix" : text("a fix that needs --{0}", spell(best->safety)),
             amount(live.savingOf(best)), see));
  else if (const Bytes needed = live.analysed->needed; needed <= live.coroutine.size / 2)
    remarks.push_back(text("needs {0} B, so up to {1} could go; {2}", grouped(needed),
                           amount((live.coroutine.size - needed) * live.count), see));
  return remarks;
}

template <class T>
llvm::ArrayRef<T> firstOf(const std::vector<T>& all, std::size_t top) {
  return llvm::ArrayRef(all).take_front(top == 0 ? all.size() : top);
}

std::string rest(std::size_t count, std::size_t top, const Style& style) {
  return top == 0 || count <= top ? "" : style.paint(Tone::Faint, text("{0} more with --top 0", count - top)) + "\n";
}

std::string printFrames(const Inspection& inspection, std::size_t top, const Style& style) {
  const bool hasHeap = inspection.process.held != 0;
  std::vector<Row> rows{heading({"live bytes", "count", "size", hasHeap ? "heap" : "", "coroutine", "parked at"})};
  for (const LiveFrames& live : firstOf(inspection.frames, top)) {
    const Coroutine& coroutine = live.coroutine;
    const std::string mark = coroutine.approximate ? "~" : "";
    rows.push_back({{coroutine.size == 0 ? "?" : mark + amount(live.bytes()), Tone::Bold},
                    {(live.uncertain != 0 ? "<=" : "") + grouped(live.count)},
                    {coroutine.size == 0 ? "?" : mark + grouped(coroutine.size)},
                    {live.heap.empty() ? "" : amount(bytesOf(live.heap))},
                    {shorten(coroutine.name, style.width / 3)},
                    {parkedText(live), Tone::Cyan}});
    for (const std::string& remark : remarksOn(live, style.width / 3))
      rows.push_back({{}, {}, {}, {}, {"  " + remark, Tone::Faint}});
  }
  return layOut(rows, "rrrrll", style) + rest(inspection.frames.size(), top, style);
}

/// "serve :212", "walk :9 x40"
std::vector<std::string> levelsOf(const AsyncStack& stack, const Inspection& inspection, std::size_t width) {
  std::vector<std::string> levels;
  for (std::size_t at = 0, next = 0; at < stack.frames.size(); at = next) {
    while (next < stack.frames.size() && stack.frames[next] == stack.frames[at] && stack.lines[next] == stack.lines[at])
      ++next;
    levels.push_back(shorten(inspection.frames[stack.frames[at]].coroutine.name, width) +
                     (stack.lines[at] == 0 ? "" : text(" :{0}", stack.lines[at])) +
                     (next - at == 1 ? "" : text(" x{0}", next - at)));
  }
  if (levels.size() > kMaxDepth)
    levels.insert(levels.erase(levels.begin() + kMaxDepth / 2, levels.end() - kMaxDepth / 2), "...");
  return levels;
}

std::string printStacks(const Inspection& inspection, const TableOptions& options, const Style& style) {
  std::vector<AsyncStack> stacks = withoutLabels(inspection.stacks);
  const bool rare = options.sort == SortKey::Rare;
  if (!rare &&
      llvm::all_of(stacks, [](const AsyncStack& stack) { return stack.frames.size() == 1 && stack.heap.empty(); }))
    return "";
  if (rare) llvm::stable_sort(stacks, [](const AsyncStack& a, const AsyncStack& b) { return a.count < b.count; });

  bool lacksNames = false;
  std::vector<Row> rows{heading({"live bytes", "count", "frames", "heap", "async stack, from its root"})};
  for (const AsyncStack& stack : firstOf(stacks, options.top)) {
    const std::vector<std::string> levels = levelsOf(stack, inspection, style.width / 3);
    const auto each = [&](Bytes bytes) { return Cell{grouped(bytes / stack.count)}; };
    rows.push_back({{amount(stack.totalBytes()), Tone::Bold},
                    {grouped(stack.count)},
                    each(stack.bytes),
                    each(bytesOf(stack.heap)),
                    {levels.front()}});
    for (const std::string& level : llvm::drop_begin(levels)) {
      if (std::string& line = rows.back().back().words; line.size() + level.size() + 42 <= style.width)
        line += " > " + level;
      else
        rows.push_back({{}, {}, {}, {}, {"  > " + level}});
    }
    for (const Holding& holding : firstOf(stack.heap, kMaxHoldings))
      if (holding.bytes * 20 >= stack.totalBytes()) {
        rows.push_back({{}, {}, {}, each(holding.bytes), {"  " + describe(holding, stack.count), Tone::Faint}});
        lacksNames = lacksNames || holding.variable.starts_with('+');
      }
    if (rare) rows.push_back({{}, {}, {}, {}, {text("  --show {0:x}", stack.addresses.front()), Tone::Faint}});
  }
  return "\n" + layOut(rows, "rrrrl", style) + rest(stacks.size(), options.top, style) +
         style.paint(Tone::Faint, "frames, heap: the mean bytes of one stack") + "\n" +
         (lacksNames ? style.paint(Tone::Faint, "+N: an offset in the frame; -p or --from gives its name") + "\n" : "");
}

std::string printProcess(const Inspection& inspection) {
  const ProcessBytes& process = inspection.process;
  const bool isExact = inspection.allocator == Allocator::Glibc;
  const Bytes known = process.residentFrames + process.residentHeld + process.shared;
  return text("{0} {1}: frames {2}, held by frames {3}{4}, {6}other {5}\n\n",
              inspection.isCore ? "in the core" : "resident", amount(process.resident), amount(process.residentFrames),
              isExact ? "" : "at least ", amount(process.residentHeld),
              amount(process.resident - std::min(process.resident, known)),
              process.shared == 0 ? "" : text("shared by tasks {0}, ", amount(process.shared)));
}

std::string printShown(const ShownFrame& frame, const Style& style) {
  const auto at = [](const Location& place) { return place.line == 0 ? "an unknown line" : placeText(place); };
  std::vector<Row> rows;
  rows.reserve(frame.values.size());
  for (const ShownFrame::Value& value : frame.values)
    rows.push_back({{value.name}, {value.text + (value.isSure ? "" : "  (if it is in scope)")}});
  return text("{0}   {1:x}   {2}{3}\n", style.paint(Tone::Bold, shorten(frame.name, 80)), frame.address,
              printable(at(frame.place)),
              frame.awaited.empty()
                  ? ""
                  : printable(text(", awaiting {0} at {1}", shorten(frame.awaited, 60), at(frame.awaitedAt)))) +
         (rows.empty() ? "" : layOut(rows, "ll", style, "  ")) +
         (frame.lacksNames ? style.paint(Tone::Faint, "  -p or --from names more variables") + "\n" : "") +
         style.paint(Tone::Faint, "  in gdb: " + debuggerCommandFor(frame)) + "\n";
}

std::string printLabels(const Inspection& inspection, std::size_t top, const Style& style) {
  std::map<std::string, std::pair<Bytes, std::uint64_t>> sums;
  for (const AsyncStack& stack : inspection.stacks)
    for (const auto& [key, value] : stack.labels) {
      auto& [bytes, count] = sums[text("{0}={1}", key, value)];
      bytes += stack.totalBytes();
      count += stack.count;
    }
  std::vector<std::pair<std::string, std::pair<Bytes, std::uint64_t>>> labels(sums.begin(), sums.end());
  llvm::stable_sort(labels, [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<Row> rows{heading({"live bytes", "count", "label"})};
  for (const auto& [label, sum] : firstOf(labels, top))
    rows.push_back({{amount(sum.first), Tone::Bold}, {grouped(sum.second)}, {label}});
  return labels.empty() ? "" : "\n" + layOut(rows, "rrl", style) + rest(labels.size(), top, style);
}

}  // namespace

const char* nameOf(Allocator allocator) {
  return std::array{"glibc", "jemalloc", "tcmalloc", "mimalloc", "seastar"}[static_cast<int>(allocator)];
}

std::vector<std::string> notesOn(const Inspection& inspection) {
  std::vector<std::string> notes;
  const auto note = [&](bool (*applies)(const LiveFrames&), const char* words) {
    if (llvm::any_of(inspection.frames, applies)) notes.emplace_back(words);
  };
  note([](const LiveFrames& live) { return live.uncertain != 0; },
       inspection.allocator == Allocator::Jemalloc
           ? "counts are an upper bound: jemalloc leaves a cancelled frame as it was, unless the program runs with "
             "MALLOC_CONF=junk:free"
       : inspection.allocator != Allocator::Glibc
           ? "counts are an upper bound: this allocator, or a pool, may leave a cancelled frame as it was"
           : "counts are an upper bound: some frames are not known to be blocks of glibc's malloc, and may have been "
             "cancelled; they are exact if their pool or allocator overwrites the first word of what it takes back");
  if (inspection.allocator != Allocator::Glibc && !inspection.frames.empty())
    notes.emplace_back(
        "the heap that frames hold is a lower bound: with this allocator, only standard containers and smart pointers "
        "are followed");
  if (inspection.lostWalks != 0)
    notes.push_back(
        text("the blocks of {0} do not add up, so frames there may be missed or miscounted; {1}",
             counted(inspection.lostWalks, "heap"),
             inspection.wasRunning ? "--stop keeps a heap from changing as it is read" : "is the heap corrupt?"));
  note([](const LiveFrames& live) { return live.coroutine.size == 0; },
       "some sizes and stacks are unknown; build with -g, by GCC or Clang 22, or give -p or --from");
  note([](const LiveFrames& live) { return live.coroutine.approximate; },
       "a size with ~ is rounded up, is from an untested compiler, or is from the report and not from the program");
  note(
      [](const LiveFrames& live) {
        return live.folded.empty() && llvm::any_of(live.states, [](const Parked& s) { return s.location.line == 0; });
      },
      inspection.hasReport
          ? "some suspensions have no line, since the report has none for them or is of another version of the source"
          : "the debug information lacks the lines of some suspensions; pass -p BUILD to recover most of them");
  if (inspection.hasReport)
    note([](const LiveFrames& live) { return !live.analysed && live.folded.empty() && !live.coroutine.system; },
         "some coroutines have no single match of their size in the report; is it of this build?");
  if (!inspection.foldedAway.empty())
    notes.push_back(text(
        "the linker has folded {0} into others, such as {1}, so any frames of theirs count under another's name and "
        "size",
        counted(inspection.foldedAway.size(), "coroutine"), shorten(nameOfSymbol(inspection.foldedAway.front()), 80)));
  if (inspection.isCore && inspection.frames.empty())
    notes.emplace_back(
        "a core lacks the memory that coredump_filter or MADV_DONTDUMP leaves out, where frames may have been");
  if (inspection.copies != 0)
    notes.push_back(text("{0} of code pointers that nothing points to, outside malloc's blocks, did not count",
                         counted(inspection.copies, "pair")));
  if (inspection.unreadable != 0)
    notes.push_back(text("{0} of writable memory {1}, so any frames there are not counted",
                         amount(inspection.unreadable),
                         inspection.isCore ? "are not in the core" : "could not be read"));
  if (inspection.swapped != 0)
    notes.push_back(text("{0} are swapped out, and were not read", amount(inspection.swapped)));
  for (const auto& [file, problem] : inspection.unread) notes.push_back(text("{0} is left out: {1}", file, problem));
  return notes;
}

std::string describe(const Holding& holding, std::uint64_t count) {
  return holding.variable + (holding.type.empty() ? "" : " -> " + abridge(holding.type, 60)) +
         (holding.member.empty() ? ""
                                 : text(", of which {0} {1}", holding.member,
                                        grouped(holding.memberBytes / std::max<std::uint64_t>(count, 1))));
}

std::string debuggerCommandFor(const ShownFrame& frame) {
  return text("x/{0}gx {1:x}", frame.size / kWord, frame.address);
}

std::string printInspection(const Inspection& inspection, const TableOptions& options, const Style& style) {
  const std::size_t top = options.top;
  if (!inspection.shown.empty())
    return llvm::join(
        llvm::map_range(inspection.shown, [&](const ShownFrame& frame) { return printShown(frame, style); }), "\n");
  if (inspection.frames.empty()) return "No suspended coroutine found.\n";
  Bytes bytes = 0;
  std::uint64_t count = 0;
  for (const LiveFrames& live : inspection.frames) {
    bytes += live.bytes();
    count += live.count;
  }
  return printProcess(inspection) + printFrames(inspection, top, style) + printStacks(inspection, options, style) +
         printLabels(inspection, top, style) +
         text("\n{0} in {1} {2}{3}\n", amount(bytes), grouped(count), count == 1 ? "frame" : "frames",
              inspection.wasRunning ? ", read while the process ran; --stop gives a consistent snapshot" : "");
}

}  // namespace corosize
