#include "fix/campaign.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "model/edits.h"
#include "model/size_class.h"
#include "support/error.h"

namespace corosize {
namespace {

/// The bytes that go if the objects of this name do: all of theirs, or for one that is to share a slot, those of
/// the slots that it has to itself.
Bytes heldBy(const Proposal& proposal, const Coroutine& frame) {
  Bytes bytes = 0;
  for (const Slot& slot : frame.slots)
    for (const Occupant& occupant : slot.occupants) {
      const bool shared = llvm::any_of(
          slot.occupants, [&](const Occupant& other) { return &other != &occupant && other.size >= leastSaving(0); });
      if (occupant.name == proposal.object && !(proposal.shares && shared)) bytes += occupant.size;
    }
  return bytes;
}

/// The bytes of the slots whose size is set by something on these lines.
Bytes heldOn(std::pair<unsigned, unsigned> lines, const std::string& file, const Coroutine& frame) {
  Bytes bytes = 0;
  for (const Slot& slot : frame.slots) {
    const Occupant& occupant = slot.occupants.front();
    const Location& where = occupant.call ? *occupant.call : occupant.location;
    if (where.file == file && where.line >= lines.first && where.line <= lines.second && !isOverhead(occupant.cause) &&
        occupant.cause != Cause::Parameter)
      bytes += slot.size;
  }
  return bytes;
}

/// Whether every slot of the object is kept as large by one that no proposal is about.
bool isFutile(const Proposal& proposal, const Coroutine& frame, const std::set<std::string>& leaving, Bytes least) {
  return !proposal.isRegion && llvm::none_of(frame.slots, [&](const Slot& slot) {
    Bytes staying = 0;
    for (const Occupant& occupant : slot.occupants)
      if (!leaving.contains(occupant.name)) staying = std::max(staying, occupant.size);
    return llvm::any_of(slot.occupants, [&](const Occupant& o) {
      return o.name == proposal.object && o.size >= staying + std::min({leastSaving(0), least, proposal.bytes});
    });
  });
}

}  // namespace

bool isAllowed(const Proposal& proposal, llvm::ArrayRef<Safety> kinds) {
  return llvm::is_contained(kinds, proposal.variants.front().safety) &&
         (!proposal.splits || llvm::is_contained(kinds, Safety::Split));
}

Campaign::Campaign(std::vector<const Coroutine*> frames, llvm::function_ref<bool(const Proposal&)> allowed,
                   const Workbench& bench)
    : frames_(std::move(frames)) {
  std::vector<std::vector<Proposal>> all;
  all.reserve(frames_.size());
  for (const Coroutine* frame : frames_) {
    all.push_back(bench.proposalsOf(*frame));
    const Bytes toLimit = bytesToNextLimit(frame->size, bench.frameBudget(*frame)).value_or(frame->size);
    leastSavings_.push_back(std::min(toLimit, leastSaving(frame->size)));
    toLimit_ = std::max(toLimit_, toLimit);
  }
  for (const Proposal& proposal : all.front()) {
    if (!allowed(proposal)) continue;
    Proposal common = proposal;
    for (const std::vector<Proposal>& others : all) keepCommonVariants(common, others);
    if (!common.variants.empty())
      (proposal.isSmall ? small_ : entries_).push_back({std::move(common)});
    else
      refuse(proposal, proposal.variants.front(), Code::NoCommonEdit);
  }
  llvm::stable_sort(entries_, [](const Entry& a, const Entry& b) {
    return std::tuple(a.proposal.splits, a.fix().safety, a.proposal.shares, b.proposal.bytes) <
           std::tuple(b.proposal.splits, b.fix().safety, b.proposal.shares, a.proposal.bytes);
  });
  // A small object may be held by others in its slot. And no edit that needs a flag is worth so little.
  std::set<std::string> leaving;
  for (const Entry& entry : llvm::concat<Entry>(entries_, small_)) leaving.insert(entry.proposal.object);
  std::erase_if(small_, [&](const Entry& entry) {
    return entry.fix().safety != Safety::Safe || isFutile(entry.proposal, *frames_.front(), leaving, toLimit_);
  });
  llvm::stable_sort(small_, [](const Entry& a, const Entry& b) { return a.proposal.bytes < b.proposal.bytes; });
  tidy();
}

Bytes Campaign::hoped() const {
  Bytes bytes = 0;
  for (const Entry& entry : entries_) bytes += entry.proposal.splits ? 0 : entry.proposal.bytes;
  return bytes;
}

void Campaign::enlistSmall(Bytes wanted) {
  const auto firstSplit = [&] { return llvm::find_if(entries_, [](const Entry& e) { return e.proposal.splits; }); };
  for (; !small_.empty() && hoped() < wanted; small_.pop_back())
    entries_.insert(firstSplit(), std::move(small_.back()));
}

void Campaign::tidy() {
  std::erase_if(entries_, [](const Entry& entry) { return entry.variant == entry.proposal.variants.size(); });
  std::set<std::string> leaving;
  for (const Entry& entry : entries_) leaving.insert(entry.proposal.object);
  const Bytes least = *llvm::max_element(leastSavings_);
  std::erase_if(entries_, [&](const Entry& entry) {
    return !entry.proposal.isSmall && isFutile(entry.proposal, *frames_.front(), leaving, least);
  });
  Bytes spare = 0;
  for (const Entry& entry : small_) spare += entry.proposal.bytes;
  if (hoped() + spare < toLimit_) small_.clear();
  if (hoped() < least) enlistSmall(toLimit_);
  // Small moves count together, but not if even all of them are too little.
  if (hoped() < least)
    std::erase_if(entries_, [](const Entry& entry) {
      return entry.proposal.isSmall || (entry.proposal.isRegion && !entry.proposal.splits);
    });
  finished_ = entries_.empty();
}

void Campaign::refuse(const Proposal& proposal, const Fix& tried, const Reason& why) {
  if (proposal.splits)
    refusals_.push_back(
        {proposal.location, because(reason(Code::NotSplit, text("line {0}", proposal.location.line)), why)});
  else if (!proposal.isRegion && !proposal.isSmall)
    refusals_.push_back({tried.edits.back().begin, because(reason(Code::Stays, proposal.object), why)});
}

std::vector<const Campaign::Entry*> Campaign::chosen() const {
  std::vector<const Entry*> chosen;
  std::vector<Edit> taken;
  std::size_t unproven = 0;
  for (const Entry& entry : entries_) {
    // A split costs an allocation, so it waits for what the others leave.
    if (entry.proposal.splits && !entries_.front().proposal.splits) break;
    if (conflict(entry.fix().edits, taken) || (!entry.passed && unproven++ >= unproven_)) continue;
    chosen.push_back(&entry);
    llvm::append_range(taken, entry.fix().edits);
  }
  return chosen;
}

Fix Campaign::trial() const {
  Fix fix;
  for (const Entry* entry : chosen()) {
    const Fix& part = entry->fix();
    if (!llvm::all_of(part.edits, [&](const Edit& edit) { return llvm::is_contained(fix.edits, edit); }))
      fix.title += (fix.title.empty() ? "" : "; ") + part.title;
    if (fix.safety != Safety::Unsafe && part.safety != Safety::Safe) fix.safety = part.safety;
    for (const Reason& doubt : part.doubts) addDoubt(doubt, fix.doubts);
    llvm::append_range(fix.edits, part.edits);
    fix.cost += part.cost;
    fix.splits |= entry->proposal.splits;
  }
  normalize(fix.edits);
  return fix;
}

bool Campaign::isFor(llvm::StringRef digest) const {
  return llvm::all_of(entries_, [&](const Entry& entry) { return entry.proposal.digest == digest; });
}

void Campaign::advance(const Entry& chosen, const Reason& why) {
  Entry& entry = entries_[&chosen - entries_.data()];
  entry.passed = false;
  if (entry.variant + 1 == entry.proposal.variants.size() && !entry.proposal.shares)
    refuse(entry.proposal, entry.fix(), why);
  ++entry.variant;
}

bool Campaign::isIdle(const Entry& entry, llvm::ArrayRef<const Entry*> tried, llvm::ArrayRef<Edit> edits,
                      const Coroutine& after) const {
  const Proposal& proposal = entry.proposal;
  if (proposal.isRegion) {
    if (proposal.splits || proposal.endLine == 0) return false;
    const std::string& file = proposal.location.file;
    const std::pair lines(linesAfter(proposal.location, edits).first,
                          linesAfter({file, proposal.endLine, 1}, edits).second);
    // Where the lines hold other statements too, what they held before is the measure.
    return heldOn(lines, file, after) >=
           std::max(proposal.bytes, heldOn({proposal.location.line, proposal.endLine}, file, *frames_.front()));
  }
  // Of several objects with one name, we cannot tell which have gone.
  Bytes hoped = 0;
  for (const Entry* other : tried) hoped += other->proposal.object == proposal.object ? other->proposal.bytes : 0;
  const Bytes before = heldBy(proposal, *frames_.front());
  const Bytes gone = before - std::min(before, heldBy(proposal, after));
  const bool isLast = entry.variant + 1 == proposal.variants.size();
  const Bytes least = std::min(leastSaving(0), proposal.bytes);
  return gone < least || (gone + least <= hoped && !isLast);
}

void Campaign::failed(const Remark& why) {
  std::vector<const Entry*> suspects = chosen();
  const Entry* last = suspects.back();
  std::erase_if(suspects, [](const Entry* entry) { return entry->passed; });
  const auto isElsewhere = [&](const Entry* entry) {
    return llvm::none_of(entry->fix().edits, [&](const Edit& edit) {
      return edit.begin.line <= why.location.line && why.location.line <= edit.end.line;
    });
  };
  if (suspects.size() == llvm::count_if(suspects, isElsewhere) + std::size_t{1}) std::erase_if(suspects, isElsewhere);
  if (suspects.size() > 1) {
    unproven_ = suspects.size() / 2;
    return;
  }
  advance(suspects.empty() ? *last : *suspects.front(), why.reason);
  unproven_ = ~std::size_t{0};
  tidy();
}

void Campaign::measured(llvm::ArrayRef<const Coroutine*> after, llvm::ArrayRef<Edit> edits) {
  const std::vector<const Entry*> tried = chosen();
  const bool wasPartial = std::exchange(unproven_, ~std::size_t{0}) != ~std::size_t{0};
  for (const Entry* entry : tried) entries_[entry - entries_.data()].passed = true;
  if (wasPartial) return;

  const auto saves = [&](const auto& one) {
    const auto& [before, now, least] = one;
    return now->size + least <= before->size;
  };
  const bool saved = llvm::all_of(llvm::zip(frames_, after, leastSavings_), saves);
  std::vector<const Entry*> idle;
  llvm::copy_if(tried, std::back_inserter(idle),
                [&](const Entry* entry) { return isIdle(*entry, tried, edits, *after.front()); });
  // If no edit seems to have helped and the frame is smaller all the same, the bytes went under another name.
  const auto isAtItsLast = [](const Entry* entry) { return entry->variant + 1 == entry->proposal.variants.size(); };
  if (saved && (idle.empty() || (idle.size() == tried.size() && llvm::all_of(idle, isAtItsLast)))) {
    for (const Coroutine* frame : after) {
      sizes_.push_back(frame->size);
      stacks_.push_back(frame->stackUse);
    }
    finished_ = true;
    return;
  }
  // Padding may have taken the bytes that were missing.
  if (idle.empty() && !small_.empty()) return enlistSmall(~Bytes{0});
  // If each did its part and the frame is no smaller, the moved statements may have cost what the objects saved.
  if (idle.empty()) llvm::copy_if(tried, std::back_inserter(idle), [](const Entry* e) { return e->proposal.isRegion; });
  for (const Entry* entry : idle.empty() ? tried : idle) advance(*entry, Code::SavesNothing);
  tidy();
}

}  // namespace corosize
