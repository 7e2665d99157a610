#include "render/explain.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <map>
#include <set>

#include "model/spelling.h"
#include "render/tree.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxColumns = 12;
constexpr std::size_t kMaxRows = 16;
constexpr std::size_t kMaxSharers = 3;
constexpr unsigned kMaxNesting = 4;

/// "char line[64]", "Request request", or a temporary's expression.
std::string declarationOf(const Occupant& occupant, std::size_t width) {
  const bool isVariable =
      llvm::all_of(occupant.name, [](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); });
  if (!isVariable || occupant.type.empty() || occupant.cause == Cause::ChildFrame) return shorten(occupant.name, width);
  llvm::StringRef type = occupant.type;
  while (type.ends_with("]") && type.contains('[')) type = type.rsplit('[').first;
  const std::string name = occupant.name + occupant.type.substr(type.size());
  const std::string element = shorten(type, std::max(width, name.size() + 16) - name.size() - 1);
  return element + (element.ends_with("*") || element.ends_with("&") ? "" : " ") + name;
}

class Grid {
 public:
  Grid(const Report& report, const Coroutine& coroutine, bool every, const Style& style)
      : report_(report), coroutine_(coroutine), every_(every), width_(std::max<std::size_t>(style.width, 100) / 3) {
    for (const auto [index, state] : llvm::enumerate(coroutine.states))
      if (state.kind == StateKind::Await || state.kind == StateKind::Yield) columns_.push_back(index);
    suspensions = columns_.size();
    llvm::stable_sort(columns_,
                      [&](unsigned a, unsigned b) { return coroutine.states[a].bytes > coroutine.states[b].bytes; });
    if (!every) columns_.resize(std::min(columns_.size(), kMaxColumns));
    llvm::sort(columns_);

    Row& heading = rows.emplace_back();
    for (const char* name : {"offset", "bytes", "what", "", "why"}) heading.push_back({name, Tone::Faint});
    for (const unsigned state : columns_) heading.push_back({text(":{0}", coroutine.states[state].line), Tone::Faint});
    addSlots();
  }

  std::size_t columns() const { return columns_.size(); }

  std::vector<Row> rows;
  std::size_t suspensions = 0;
  bool omitted = false;

 private:
  std::string lineOf(const Location& where) const {
    if (where.line == 0) return "";
    return text("{0}:{1}", where.file == coroutine_.location.file ? "" : llvm::sys::path::filename(where.file),
                where.line);
  }

  /// Only a frame with many slots has its small ones summed up.
  void addSlots() {
    std::vector<Bytes> sizes;
    for (const Slot& slot : coroutine_.slots)
      if (!isOverhead(slot.occupants.front().cause)) sizes.push_back(slot.size);
    llvm::sort(sizes, std::greater());
    Bytes least = every_ || sizes.size() <= kMaxRows ? 0 : std::min(sizes[kMaxRows] + 1, sizes.front());
    if (!every_ && sizes.size() > kMaxRows / 2) least = std::max(least, std::min(coroutine_.size / 50, sizes[2]));
    Bytes overhead = 0;
    Bytes small = 0;
    std::size_t smallSlots = 0;
    bool promiseShown = false;
    for (const Slot& slot : coroutine_.slots) {
      const Cause cause = slot.occupants.front().cause;
      const bool largePromise = cause == Cause::Promise && slot.size >= 64 && slot.size * 5 >= coroutine_.size;
      promiseShown = promiseShown || largePromise;
      if (isOverhead(cause) && !every_ && !largePromise) {
        overhead += slot.size;
      } else if (slot.size < least && !largePromise) {
        small += slot.size;
        ++smallSlots;
      } else {
        addSlot(slot);
      }
    }
    omitted = omitted || smallSlots != 0;
    if (smallSlots != 0) rows.push_back({{""}, {std::to_string(small)}, {counted(smallSlots, "smaller slot")}});
    if (overhead != 0)
      rows.push_back(
          {{""}, {std::to_string(overhead)}, {promiseShown ? "header, padding" : "header, promise, padding"}});
  }

  void addSlot(const Slot& slot) {
    const auto isImplicitAwaiter = [&](const Occupant& o) {
      return o.cause == Cause::Awaiter && !o.held.empty() && o.held.front() < coroutine_.states.size() &&
             llvm::is_contained({StateKind::Initial, StateKind::Final}, coroutine_.states[o.held.front()].kind);
    };
    // Those that merely fit into the slot tell little, and the awaiters that every coroutine has tell nothing.
    const auto* notable = llvm::find_if(llvm::ArrayRef(slot.occupants).drop_front(), [&](const Occupant& o) {
      return o.size * 4 < slot.size || isImplicitAwaiter(o);
    });
    const std::size_t shown =
        every_ ? slot.occupants.size() : std::min<std::size_t>(notable - slot.occupants.data(), kMaxSharers);
    for (const auto [index, occupant] : llvm::enumerate(llvm::ArrayRef(slot.occupants).take_front(shown))) {
      const bool idle = occupant.needed.empty() && !isOverhead(occupant.cause);
      Row row{{index == 0 ? std::to_string(slot.offset) : "shared"},
              {std::to_string(index == 0 ? slot.size : occupant.size), index == 0 ? Tone::Bold : Tone::Faint},
              {declarationOf(occupant, width_)},
              {lineOf(occupant.location), Tone::Cyan},
              {occupant.detail.empty() ? spell(occupant.cause).str() : word(occupant.detail),
               idle ? Tone::Yellow : Tone::Plain}};
      addMarks(row, {occupant}, slot.occupants.size() == 1);
      rows.push_back(std::move(row));
      if (index == 0 || (every_ && occupant.type != slot.occupants[index - 1].type)) addInside(occupant, 1);
    }
    const auto rest = llvm::ArrayRef(slot.occupants).drop_front(shown);
    if (llvm::all_of(rest, isImplicitAwaiter)) return;
    Row row{{"shared"}, {""}, {text("{0} more", rest.size())}, {""}, {""}};
    addMarks(row, rest, false);
    rows.push_back(std::move(row));
    omitted = true;
  }

  /// An object with a slot to itself holds its bytes at every suspension, even outside its scope.
  void addMarks(Row& row, llvm::ArrayRef<Occupant> occupants, bool alone) const {
    if (isOverhead(occupants.front().cause)) return;
    for (const unsigned state : columns_) {
      const bool needed =
          llvm::any_of(occupants, [&](const Occupant& o) { return llvm::is_contained(o.needed, state); });
      const bool held = llvm::any_of(occupants, [&](const Occupant& o) { return llvm::is_contained(o.held, state); });
      const Cause cause = occupants.front().cause;
      const bool known = cause != Cause::Spill && cause != Cause::Unexplained && cause != Cause::Inlined;
      row.push_back(needed                                                       ? Cell{"#", Tone::Green}
                    : held || (alone && known && occupants.front().held.empty()) ? Cell{".", Tone::Yellow}
                                                                                 : Cell{});
    }
  }

  const Coroutine* childOf(const Occupant& occupant) const {
    const auto found = llvm::find_if(report_.coroutines, [&](const Coroutine& c) {
      return !occupant.child.empty() && c.symbol == occupant.child &&
             llvm::any_of(coroutine_.units, [&](const std::string& unit) { return llvm::is_contained(c.units, unit); });
    });
    return found == report_.coroutines.end() ? nullptr : &*found;
  }

  void addInside(const Occupant& occupant, unsigned depth) {
    const std::string indent(2 * std::size_t{depth}, ' ');
    const auto isNotable = [&](Bytes size) { return every_ || size * 20 >= coroutine_.size; };
    for (const Member& member : occupant.members)
      if (isNotable(member.size))
        rows.push_back(
            {{""},
             {""},
             {text("{0}{1}  {2}", indent, member.size, member.path)},
             {lineOf(member.location), Tone::Cyan},
             {shorten(member.type, width_) + (member.sizedBy.empty() ? "" : ", sized by " + member.sizedBy)}});
    const Coroutine* child = depth <= kMaxNesting ? childOf(occupant) : nullptr;
    for (const Occupant* inner : child ? largestOccupants(*child) : std::vector<const Occupant*>()) {
      if (!isNotable(inner->size)) break;
      rows.push_back(
          {{""},
           {""},
           {text("{0}{1}  {2}", indent, inner->size, declarationOf(*inner, width_ - 2 * std::size_t{depth}))},
           {lineOf(inner->location), Tone::Cyan},
           {word(inner->detail)}});
      addInside(*inner, depth + 1);
    }
  }

  const Report& report_;
  const Coroutine& coroutine_;
  bool every_;
  std::size_t width_;
  std::vector<unsigned> columns_;
};

std::string printUnshared(const Frame& frame, const Style& style) {
  std::map<Reason, std::pair<std::size_t, Bytes>> groups;
  for (const Slot& slot : frame.slots)
    if (!slot.unshared.empty()) {
      auto& [count, bytes] = groups[slot.unshared];
      ++count;
      bytes += slot.size;
    }
  std::string lines;
  for (const auto& [why, group] : groups)
    lines +=
        text("  {0} {1} B in {2} could lie in others that are idle then: {3}\n", style.paint(Tone::Bold, "not shared:"),
             group.second, counted(group.first, "slot"), printable(word(why)));
  return lines;
}

std::string printFix(const Fix& fix, const Style& style) {
  const std::string flag = fix.safety == Safety::Safe ? "" : text("; needs --{0}", spell(fix.safety));
  std::string lines =
      text("  {0} {1}    {2} (verified{3}){4}\n", style.paint(Tone::Bold, "fix:"), printable(fix.title),
           style.paint(Tone::Green, text("{0} B -> {1} B", fix.sizeBefore, fix.sizeAfter)), flag, stackText(fix.stack));
  for (const Reason& doubt : fix.doubts) lines += "       " + style.paint(Tone::Yellow, "doubt: " + word(doubt)) + "\n";
  if (fix.safety != Safety::Safe) return lines;
  for (const Edit& edit : fix.edits)
    for (const llvm::StringRef line : llvm::split(llvm::StringRef(edit.replacement).rtrim(), '\n'))
      if (!line.empty()) lines += "       | " + style.paint(Tone::Green, line.rtrim()) + "\n";
  return lines;
}

/// For someone who looks at a frame in a debugger.
std::string printIndices(const Coroutine& coroutine, bool every, const Style& style) {
  std::vector<std::string> entries;
  for (const State& state : coroutine.states) {
    if (!state.index || state.kind == StateKind::Final) continue;
    std::string& entry = entries.emplace_back(std::to_string(*state.index));
    for (const unsigned other : state.otherIndices) entry += text(" or {0}", other);
    entry += state.kind == StateKind::Initial ? " at the start" : text(" on :{0}", state.line);
  }
  const Slot* slot = indexSlotOf(coroutine);
  if (entries.empty() || !slot) return "";
  if (!every && entries.size() > kMaxColumns)
    entries.insert(entries.erase(entries.begin() + kMaxColumns, entries.end()), "...");
  return "  " +
         style.paint(Tone::Faint, text("the index at offset {0} is {1}", slot->offset, llvm::join(entries, ", "))) +
         "\n";
}

}  // namespace

std::string printExplanation(const Report& report, const Coroutine& coroutine, bool every, const Style& style) {
  std::string lines =
      text("{0}   {1}   {2}   {3}   needs {4} B\n", style.paint(Tone::Bold, shorten(coroutine.name, style.width / 2)),
           style.paint(Tone::Cyan, placeText(coroutine.location)),
           style.paint(Tone::Bold, sizeText(coroutine.size, coroutine) + " B"),
           printable(describe(coroutine.toolchain)), sizeText(coroutine.needed, coroutine));
  for (const Reason& note : coroutine.notes) lines += "  " + style.paint(Tone::Yellow, word(note)) + "\n";
  if (!coroutine.allocates) lines += "  it never suspends once optimised, so its frame is not allocated\n";

  const Grid grid(report, coroutine, every, style);
  lines += "\n" + layOut(grid.rows, "rrlll" + std::string(grid.columns(), 'r'), style, "  ") + "\n";
  std::string legend = grid.columns() == 0 ? "" : "# needed here   . held but not needed   ";
  if (grid.columns() < grid.suspensions)
    legend += text("the {0} largest of {1} suspensions   ", grid.columns(), grid.suspensions);
  if (grid.omitted || grid.columns() < grid.suspensions) legend += "--full shows all";
  if (!legend.empty()) lines += "  " + style.paint(Tone::Faint, llvm::StringRef(legend).rtrim()) + "\n";

  lines += printIndices(coroutine, every, style) + printUnshared(coroutine, style);
  for (const Fix& fix : coroutine.fixes) lines += printFix(fix, style);
  for (const Remark& refusal : coroutine.refusals)
    lines += text("  {0} {1}\n", style.paint(Tone::Bold, "no fix:"), printable(word(refusal.reason)));
  for (const Remark& advice : coroutine.advice)
    lines += text("  {0} {1}\n", style.paint(Tone::Bold, "advice:"), printable(word(advice.reason)));
  return lines + printChain(report, coroutine, style, every);
}

}  // namespace corosize
