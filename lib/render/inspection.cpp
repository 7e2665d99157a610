#include "render/inspection.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "binary/demangle.h"
#include "render/columns.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxStates = 3;
constexpr std::size_t kMaxDepth = 12;

std::string grouped(std::uint64_t number) { return text("{0:N}", number); }

std::string amount(Bytes bytes) {
  if (bytes < 10'000) return grouped(bytes) + " B";
  const auto [unit, name] = bytes < 1'000'000       ? std::pair(1e3, "kB")
                            : bytes < 1'000'000'000 ? std::pair(1e6, "MB")
                                                    : std::pair(1e9, "GB");
  return text("{0:F1} {1}", static_cast<double>(bytes) / unit, name);
}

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
  if (live.saving() != 0)
    remarks.push_back(text("a verified fix frees {0}; {1}", amount(live.saving()), see));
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
  std::vector<Row> rows{heading({"live bytes", "count", "size", "coroutine", "parked at"})};
  for (const LiveFrames& live : firstOf(inspection.frames, top)) {
    const Coroutine& coroutine = live.coroutine;
    const std::string mark = coroutine.approximate ? "~" : "";
    rows.push_back({{coroutine.size == 0 ? "?" : mark + amount(live.bytes()), Tone::Bold},
                    {(live.uncertain != 0 ? "<=" : "") + grouped(live.count)},
                    {coroutine.size == 0 ? "?" : mark + grouped(coroutine.size)},
                    {shorten(coroutine.name, style.width / 3)},
                    {parkedText(live), Tone::Cyan}});
    for (const std::string& remark : remarksOn(live, style.width / 3))
      rows.push_back({{}, {}, {}, {"  " + remark, Tone::Faint}});
  }
  return layOut(rows, "rrrll", style) + rest(inspection.frames.size(), top, style);
}

std::string printStacks(const Inspection& inspection, std::size_t top, const Style& style) {
  const std::vector<AsyncStack> stacks = withoutLabels(inspection.stacks);
  if (llvm::all_of(stacks, [](const AsyncStack& stack) { return stack.frames.size() == 1; })) return "";
  std::vector<Row> rows{heading({"live bytes", "count", "async stack, from its root"})};
  for (const AsyncStack& stack : firstOf(stacks, top)) {
    std::vector<std::string> names;
    for (auto at = stack.frames.begin(); at != stack.frames.end();) {
      const auto next = std::find_if(at, stack.frames.end(), [&](unsigned frame) { return frame != *at; });
      names.push_back(shorten(inspection.frames[*at].coroutine.name, style.width / 3) +
                      (next - at == 1 ? "" : text(" x{0}", next - at)));
      at = next;
    }
    if (names.size() > kMaxDepth)
      names.insert(names.erase(names.begin() + kMaxDepth / 2, names.end() - kMaxDepth / 2), "...");
    rows.push_back({{amount(stack.bytes), Tone::Bold}, {grouped(stack.count)}, {names.front()}});
    for (const std::string& name : llvm::drop_begin(names)) {
      if (std::string& line = rows.back().back().words; line.size() + name.size() + 25 <= style.width)
        line += " > " + name;
      else
        rows.push_back({{}, {}, {"  > " + name}});
    }
  }
  return "\n" + layOut(rows, "rrl", style) + rest(stacks.size(), top, style);
}

std::string printLabels(const Inspection& inspection, std::size_t top, const Style& style) {
  std::map<std::string, std::pair<Bytes, std::uint64_t>> sums;
  for (const AsyncStack& stack : inspection.stacks)
    for (const auto& [key, value] : stack.labels) {
      auto& [bytes, count] = sums[text("{0}={1}", key, value)];
      bytes += stack.bytes;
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
          : "the debug information lacks the lines of some suspensions; -p or --from finds most");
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

std::string printInspection(const Inspection& inspection, std::size_t top, const Style& style) {
  if (inspection.frames.empty()) return "No suspended coroutine found.\n";
  Bytes bytes = 0;
  std::uint64_t count = 0;
  for (const LiveFrames& live : inspection.frames) {
    bytes += live.bytes();
    count += live.count;
  }
  return printFrames(inspection, top, style) + printStacks(inspection, top, style) +
         printLabels(inspection, top, style) +
         text("\n{0} in {1} {2}{3}\n", amount(bytes), grouped(count), count == 1 ? "frame" : "frames",
              inspection.wasRunning ? ", read while the process ran; --stop gives one moment" : "");
}

}  // namespace corosize
