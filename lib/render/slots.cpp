#include "render/slots.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>

#include "model/spelling.h"
#include "render/columns.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxEntries = 8;
constexpr std::size_t kMaxSharers = 2;
constexpr std::size_t kMaxInside = 4;
constexpr std::size_t kMaxDeclarationBytes = 60;
constexpr unsigned kMaxNesting = 4;

bool isVariable(const Occupant& occupant) {
  return llvm::all_of(occupant.name, [](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); });
}

/// "char line[64]", "Request request", or a temporary's expression. A variable's name stays whole.
std::string declarationOf(const Occupant& occupant, std::size_t width) {
  constexpr std::size_t kLeast = 24;
  if (occupant.cause == Cause::ChildFrame) return shorten(occupant.name, width);
  if (!isVariable(occupant)) return abridge(occupant.name, std::max(width, kLeast));
  if (occupant.type.empty()) return occupant.name;
  llvm::StringRef type = occupant.type;
  while (type.ends_with("]") && type.contains('[')) type = type.rsplit('[').first;
  const std::string name = occupant.name + occupant.type.substr(type.size());
  const std::size_t room = width - std::min(width, name.size() + 1);
  const std::string element = abridge(shorten(type, room), std::max(room, kLeast));
  return element + (element.ends_with("*") || element.ends_with("&") ? "" : " ") + name;
}

Cell declarationCell(const std::string& before, const Occupant& occupant) {
  const auto within = [before, &occupant](std::size_t width) {
    return before + declarationOf(occupant, width - std::min(width, before.size()));
  };
  return {within(kMaxDeclarationBytes), Tone::Plain, within};
}

/// A row before its suspensions are chosen.
struct Line {
  Row cells;
  Bytes bytes = 0;
  std::vector<std::pair<const Slot*, const Occupant*>> objects;  ///< None for a row that has no marks.

  SlotUse use(unsigned state) const {
    SlotUse most = SlotUse::Free;
    for (const auto& [slot, occupant] : objects) most = std::max(most, useAt(*slot, *occupant, state));
    return most;
  }
};
using Lines = std::vector<Line>;

/// Slots that are alike: the same temporary in ten calls, or sixty strings.
struct Entry {
  std::vector<const Slot*> slots;
  Bytes bytes = 0;
};

class LineMaker {
 public:
  LineMaker(const Report& report, const Coroutine& coroutine, bool every)
      : report_(report), coroutine_(coroutine), every_(every) {}

  void add(const Entry& entry, bool withSharers) {
    const Slot& slot = *entry.slots.front();
    const Occupant& first = slot.occupants.front();
    const auto allHave = [&](const auto& property) {
      return llvm::all_of(entry.slots,
                          [&](const Slot* s) { return property(s->occupants.front()) == property(first); });
    };
    const bool oneName = allHave([](const Occupant& o) { return o.name; });
    addObject(slot, first, every_ ? std::to_string(slot.offset) : "",
              entry.slots.size() > 1 ? text("{0} {1} ", entry.slots.size(), oneName ? "x" : "like") : "");
    Line& line = lines.back();
    if (!allHave(whyText)) line.cells[4].words = "the first: " + line.cells[4].words;
    line.bytes = entry.bytes;
    line.cells[1] = {std::to_string(entry.bytes), Tone::Bold};
    for (const Slot* other : llvm::drop_begin(entry.slots)) {
      line.objects.emplace_back(other, &other->occupants.front());
      if (const Cell place = lineOf(other->occupants.front()); place.words != line.cells[3].words)
        line.cells[3].words += line.cells[3].words.ends_with('+') ? "" : "+";
    }
    addInside(first, 1, lines.size() + kMaxInside);

    std::size_t sharers = 0;
    for (const auto [before, occupant] : llvm::zip(slot.occupants, llvm::drop_begin(slot.occupants))) {
      // Those that merely fit into the slot tell little, and the awaiters that every coroutine has tell nothing.
      if (!every_ && isImplicitAwaiter(occupant)) continue;
      if (!every_ &&
          (!withSharers || entry.slots.size() > 1 || occupant.size * 4 < slot.size || ++sharers > kMaxSharers)) {
        omits = true;
        continue;
      }
      addObject(slot, occupant, every_ ? "shared" : "", every_ ? "" : "same slot: ");
      if (every_ && occupant.type != before.type) addInside(occupant, 1, 0);
    }
  }

  void addSum(Bytes bytes, const std::string& what) {
    if (bytes != 0) lines.push_back({{{}, {std::to_string(bytes)}, {what}}});
  }

  Lines lines;
  bool omits = false;

 private:
  bool isImplicitAwaiter(const Occupant& o) const {
    return o.cause == Cause::Awaiter && !o.held.empty() && o.held.front() < coroutine_.states.size() &&
           llvm::is_contained({StateKind::Initial, StateKind::Final}, coroutine_.states[o.held.front()].kind);
  }

  bool isHere(const Location& where) const { return where.line != 0 && where.file == coroutine_.location.file; }

  Cell lineOf(const Location& where) const { return {isHere(where) ? text(":{0}", where.line) : "", Tone::Cyan}; }
  Cell lineOf(const Occupant& occupant) const { return lineOf(occupant.location); }

  /// A place in another file would make the column of lines wide, so it goes with the words.
  std::string elsewhere(const Location& where) const {
    return where.line == 0 || isHere(where) ? ""
                                            : text(" ({0}:{1})", llvm::sys::path::filename(where.file), where.line);
  }

  void addObject(const Slot& slot, const Occupant& occupant, const std::string& offset, const std::string& before) {
    const bool overhead = isOverhead(occupant.cause);
    Line& line = lines.emplace_back(Row{{offset},
                                        {std::to_string(occupant.size), Tone::Faint},
                                        declarationCell(before, occupant),
                                        lineOf(occupant),
                                        {whyText(occupant) + elsewhere(occupant.location),
                                         occupant.needed.empty() && !overhead ? Tone::Yellow : Tone::Plain}},
                                    occupant.size);
    if (!overhead) line.objects.emplace_back(&slot, &occupant);
  }

  const Coroutine* childOf(const Occupant& occupant) const {
    const auto found = llvm::find_if(report_.coroutines, [&](const Coroutine& c) {
      return !occupant.child.empty() && c.symbol == occupant.child &&
             llvm::any_of(coroutine_.units, [&](const std::string& unit) { return llvm::is_contained(c.units, unit); });
    });
    return found == report_.coroutines.end() ? nullptr : &*found;
  }

  /// Its largest members, or what an elided child holds. Without --full, it stops at `end` lines.
  void addInside(const Occupant& occupant, unsigned depth, std::size_t end) {
    const std::string indent(2 * std::size_t{depth} - 1, ' ');
    const auto isNotable = [&](Bytes size) { return every_ || (size * 10 >= coroutine_.size && lines.size() < end); };
    for (const Member& member : occupant.members) {
      if (!isNotable(member.size)) continue;
      const std::string size = text("{0}{1}  ", indent, member.size);
      const auto path = [size, &member](std::size_t width) {
        llvm::StringRef end = member.path;
        while (size.size() + end.size() + 2 > width && end.drop_front().contains('.'))
          end = end.substr(end.find('.', 1));
        return size + (end == member.path ? "" : "..") + end.str();
      };
      const std::string type = abridge(member.type, every_ ? kMaxDeclarationBytes : kMaxDeclarationBytes / 2);
      const std::string what =
          member.sizedBy.empty() ? type : (every_ ? type + ", " : "") + "sized by " + member.sizedBy;
      lines.push_back({{{},
                        {},
                        {size + member.path, Tone::Plain, path},
                        lineOf(member.location),
                        {what + (every_ ? elsewhere(member.location) : "")}}});
    }
    const Coroutine* child = depth <= kMaxNesting ? childOf(occupant) : nullptr;
    for (const Occupant* inner : child ? largestOccupants(*child) : std::vector<const Occupant*>()) {
      if (!isNotable(inner->size)) break;
      lines.push_back({{{},
                        {},
                        declarationCell(text("{0}{1}  ", indent, inner->size), *inner),
                        lineOf(*inner),
                        {whyText(*inner) + elsewhere(inner->location)}}});
      addInside(*inner, depth + 1, end);
    }
  }

  const Report& report_;
  const Coroutine& coroutine_;
  bool every_;
};

/// Largest first. The header, the padding and a small promise are left out.
std::vector<Entry> entriesOf(const Coroutine& coroutine) {
  std::vector<Entry> entries;
  std::map<std::tuple<Bytes, std::string, std::string, Cause>, std::size_t> known;
  for (const Slot& slot : coroutine.slots) {
    const Occupant& first = slot.occupants.front();
    if (isOverhead(first.cause) && (first.cause != Cause::Promise || slot.size < 64 || slot.size * 5 < coroutine.size))
      continue;
    // Among many slots, the small ones of one type go together whatever their names.
    const bool isOneOfMany =
        coroutine.slots.size() > 2 * kMaxEntries && slot.size * 20 < coroutine.size && !first.type.empty();
    const std::string name = isOneOfMany ? "" : first.name + whyText(first);
    const auto [at, isNew] = known.try_emplace({slot.size, name, first.type, first.cause}, entries.size());
    Entry& entry = isNew ? entries.emplace_back() : entries[at->second];
    entry.slots.push_back(&slot);
    entry.bytes += slot.size;
  }
  llvm::stable_sort(entries, [](const Entry& a, const Entry& b) { return a.bytes > b.bytes; });
  return entries;
}

std::vector<unsigned> suspensionsOf(const Coroutine& coroutine) {
  std::vector<unsigned> states;
  for (const auto [index, state] : llvm::enumerate(coroutine.states))
    if (state.kind == StateKind::Await || state.kind == StateKind::Yield) states.push_back(index);
  return states;
}

/// How many suspensions fit into this many columns of text.
std::size_t statesWithin(std::size_t width, const Coroutine& coroutine) {
  std::size_t widest = 0;
  for (const unsigned state : suspensionsOf(coroutine)) widest = std::max(widest, stateText(coroutine, state).size());
  return std::max<std::size_t>(1, width / (widest + 2));
}

/// First the one that needs most. Then, each time, the one that shows most bytes in a use that no other has shown.
std::vector<unsigned> thoseThatMatter(const std::vector<unsigned>& states, const Lines& lines, std::size_t most) {
  if (states.size() <= most) return states;
  std::vector<unsigned> chosen;
  std::set<std::pair<const Line*, SlotUse>> shown;
  // A row that says that its object is needed must show where, so that comes first.
  const auto gainOf = [&](unsigned state) {
    std::pair<Bytes, Bytes> gain;
    for (const Line& line : lines)
      if (const SlotUse use = line.use(state); !shown.contains({&line, use}))
        (use == SlotUse::Needed && (chosen.empty() || line.bytes * 10 >= lines.front().bytes) ? gain.first
                                                                                              : gain.second) +=
            line.bytes;
    return gain;
  };
  while (chosen.size() < most) {
    const unsigned best = *llvm::max_element(states, [&](unsigned a, unsigned b) { return gainOf(a) < gainOf(b); });
    if (!chosen.empty() && gainOf(best) == std::pair<Bytes, Bytes>()) break;
    chosen.push_back(best);
    for (const Line& line : lines) shown.emplace(&line, line.use(best));
  }
  llvm::sort(chosen);
  return chosen;
}

/// Without `reasons`, it has only the rows that have marks.
std::string layOutLines(const Lines& lines, llvm::ArrayRef<unsigned> states, bool reasons, const Coroutine& coroutine,
                        const Style& style) {
  const bool offsets = !lines.empty() && !lines.front().cells.front().words.empty();
  std::vector<Row> rows(1);
  for (const char* name : {offsets ? "offset" : "", "bytes", "what", "", reasons ? "why" : ""})
    rows[0].push_back({name, Tone::Faint});
  for (const unsigned state : states) rows[0].push_back({stateText(coroutine, state), Tone::Faint});
  for (const Line& line : lines) {
    if (!reasons && line.objects.empty()) continue;
    Row& row = rows.emplace_back(line.cells);
    if (!reasons) row[4] = {};
    for (const unsigned state : line.objects.empty() ? llvm::ArrayRef<unsigned>() : states)
      row.push_back(
          std::array{Cell{}, Cell{".", Tone::Yellow}, Cell{"#", Tone::Green}}[static_cast<int>(line.use(state))]);
  }
  return layOut(rows, "rr4l5" + std::string(states.size(), 'r'), style, "  ");
}

std::string legendOf(std::size_t shown, std::size_t all, bool omits, const Style& style) {
  std::string legend = shown == 0 ? "" : "# needed here   . held but not needed   ";
  if (shown < all) legend += text("{0} of {1} suspensions   ", shown, all);
  if (omits || shown < all) legend += "--full shows all";
  return paragraph({{llvm::StringRef(legend).rtrim().str(), Tone::Faint}}, style, {2, 2});
}

}  // namespace

SlotUse useAt(const Slot& slot, const Occupant& occupant, unsigned state) {
  if (llvm::is_contained(occupant.needed, state)) return SlotUse::Needed;
  const bool isKnown = !llvm::is_contained({Cause::Spill, Cause::Unexplained, Cause::Inlined}, occupant.cause);
  const bool isAlways = slot.occupants.size() == 1 && isKnown && occupant.held.empty();
  return isAlways || llvm::is_contained(occupant.held, state) ? SlotUse::Held : SlotUse::Free;
}

std::string stateText(const Coroutine& coroutine, unsigned index) {
  const State& state = coroutine.states[index];
  const auto isBeside = [&](const State& s) {
    return s.line == state.line && s.column != state.column && s.kind == state.kind;
  };
  return text(":{0}", state.line) + (llvm::any_of(coroutine.states, isBeside) ? text(":{0}", state.column) : "");
}

std::string whyText(const Occupant& occupant) {
  return occupant.detail.empty() ? spell(occupant.cause).str() : word(occupant.detail);
}

SlotTable printLargestSlots(const Report& report, const Coroutine& coroutine, std::size_t height, const Style& style) {
  const std::vector<Entry> entries = entriesOf(coroutine);
  const std::vector<unsigned> suspensions = suspensionsOf(coroutine);
  Bytes overhead = coroutine.size;
  for (const Entry& entry : entries) overhead -= std::min(overhead, entry.bytes);
  std::size_t count = std::min(entries.size(), kMaxEntries);
  if (entries.size() > kMaxEntries / 2)
    while (count > 2 && entries[count - 1].bytes * 50 < coroutine.size) --count;
  for (;; --count) {
    LineMaker maker(report, coroutine, /*every=*/false);
    Bytes small = 0;
    std::size_t smallSlots = 0;
    for (const auto [index, entry] : llvm::enumerate(entries))
      if (index < count) {
        maker.add(entry, /*withSharers=*/entry.bytes * 10 >= coroutine.size);
      } else {
        small += entry.bytes;
        smallSlots += entry.slots.size();
      }
    maker.addSum(small, counted(smallSlots, "smaller slot"));
    const bool hasPromise =
        llvm::any_of(entries, [](const Entry& e) { return isOverhead(e.slots[0]->occupants[0].cause); });
    maker.addSum(overhead, hasPromise ? "header, padding" : "header, promise, padding");
    SlotTable table{.states = thoseThatMatter(suspensions, maker.lines, statesWithin(style.width / 4, coroutine))};
    table.lines = layOutLines(maker.lines, table.states, true, coroutine, style) +
                  legendOf(table.states.size(), suspensions.size(), maker.omits || small != 0, style);
    if (count <= 2 || static_cast<std::size_t>(llvm::count(table.lines, '\n')) <= height) return table;
  }
}

SlotTable printEverySlot(const Report& report, const Coroutine& coroutine, const Style& style) {
  LineMaker maker(report, coroutine, /*every=*/true);
  for (const Slot& slot : coroutine.slots) maker.add({{&slot}, slot.size}, /*withSharers=*/true);
  SlotTable table{.states = suspensionsOf(coroutine)};
  // Suspensions that do not fit beside the reasons get tables of their own.
  const bool beside = table.states.size() <= statesWithin(style.width / 4, coroutine);
  table.lines = layOutLines(maker.lines, beside ? table.states : std::vector<unsigned>(), true, coroutine, style);
  const std::size_t most = statesWithin(style.width * 3 / 4 - 25, coroutine);
  for (llvm::ArrayRef<unsigned> rest = table.states; !beside && !rest.empty();
       rest = rest.drop_front(std::min(most, rest.size())))
    table.lines += "\n" + layOutLines(maker.lines, rest.take_front(most), false, coroutine, style);
  table.lines += legendOf(table.states.size(), table.states.size(), false, style);
  return table;
}

}  // namespace corosize
