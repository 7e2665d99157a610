#include "model/report.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "model/likeness.h"

namespace corosize {
namespace {

void makeSet(auto& list) {
  llvm::sort(list);
  list.erase(llvm::unique(list), list.end());
}

void addCandidates(Report& report) {
  forEachFunction(report, [&](auto& function) {
    for (Call& call : function.calls.sites) {
      if (call.dispatch != Dispatch::Open && call.dispatch != Dispatch::Closed) continue;
      call.candidates.clear();
      for (const Overrider& overrider :
           std::ranges::equal_range(report.overriders, call.callee, {}, &Overrider::method))
        call.candidates.push_back(overrider.symbol);
    }
  });
}

/// What built files say of a frame gives way to the source's account of it, and a missing size to any size.
void dropSuperseded(Report& report) {
  const auto isBuilt = [](const Coroutine& c) { return c.basis == Basis::Binary; };
  if (llvm::none_of(report.coroutines, isBuilt) && !anySizeUnread(report)) return;
  std::multimap<std::string, Bytes> explained;
  std::set<std::string> names;
  for (const Coroutine& coroutine : report.coroutines) {
    if (!isBuilt(coroutine)) explained.emplace(coroutine.symbol + coroutine.location.file, coroutine.size);
    // Microsoft's mangling does not show that a function is static.
    if (!coroutine.internal && !coroutine.symbol.starts_with('?')) names.insert(coroutine.name);
  }
  std::erase_if(report.coroutines, [&](const Coroutine& c) {
    return isBuilt(c) && llvm::any_of(llvm::make_range(explained.equal_range(c.symbol + c.location.file)),
                                      [&](const auto& entry) { return roundedLike(c, entry.second) == c.size; });
  });
  std::erase_if(report.skipped,
                [&](const Skipped& s) { return s.reason.code() == Code::NoFrameType && names.contains(s.name); });
}

/// Keeps one of each `key` and likeness: that of the first unit by name, with the units of them all.
template <class Function, class Key>
void mergeAlike(std::vector<Function>& functions, llvm::ArrayRef<unsigned> likeness, Key key) {
  constexpr bool kHasCalls = !std::is_same_v<Function, PlainFunction>;
  std::vector<std::size_t> order(functions.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [&](std::size_t at) { return std::tuple_cat(key(functions[at]), std::tie(functions[at].units)); };
  llvm::stable_sort(order, [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  std::vector<Function> distinct;
  std::map<unsigned, std::size_t> kept;  // By likeness, for the present key.
  for (const std::size_t index : order) {
    Function& function = functions[index];
    if (!distinct.empty() && key(distinct.back()) != key(function)) kept.clear();
    const auto [at, isNew] = kept.try_emplace(likeness[index], distinct.size());
    if (isNew) {
      distinct.push_back(std::move(function));
      continue;
    }
    Function& first = distinct[at->second];
    llvm::append_range(first.units, function.units);
    if constexpr (kHasCalls) llvm::append_range(first.calls.outside, function.calls.outside);
    if constexpr (std::is_same_v<Function, Coroutine>) {
      first.stack = std::max(first.stack, function.stack);
      first.stackUse = std::max(first.stackUse, function.stackUse);
      first.isProposed = first.isProposed && function.isProposed;
      for (Proposal& proposal : first.proposals) keepCommonVariants(proposal, function.proposals);
      std::erase_if(first.proposals, [](const Proposal& p) { return p.variants.empty(); });
      llvm::append_range(first.fingerprints, function.fingerprints);
      gather(first.fingerprints, /*asUnion=*/true);
    }
  }
  for (Function& function : distinct) {
    makeSet(function.units);
    if constexpr (kHasCalls) makeSet(function.calls.outside);
  }
  functions = std::move(distinct);
}

template <class T>
void moveInto(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

std::vector<const Occupant*> largestOccupants(const Frame& frame) {
  std::vector<const Occupant*> occupants;
  for (const Slot& slot : frame.slots) {
    const Occupant& first = slot.occupants.front();
    if (first.cause != Cause::Header && first.cause != Cause::Padding) occupants.push_back(&first);
  }
  llvm::stable_sort(occupants, [](const Occupant* a, const Occupant* b) { return a->size > b->size; });
  return occupants;
}

Report merge(std::vector<Report> parts) {
  Report report;
  for (Report& part : parts) {
    moveInto(report.coroutines, part.coroutines);
    moveInto(report.forwarders, part.forwarders);
    moveInto(report.overriders, part.overriders);
    moveInto(report.functions, part.functions);
    moveInto(report.skipped, part.skipped);
    moveInto(report.knobs, part.knobs);
    moveInto(report.anatomies, part.anatomies);
  }
  makeSet(report.overriders);
  addCandidates(report);
  dropSuperseded(report);
  const std::vector<unsigned> likeness = likenessOf(report);
  const llvm::ArrayRef<unsigned> ofForwarders = llvm::ArrayRef(likeness).drop_front(report.coroutines.size());
  mergeAlike(report.coroutines, likeness,
             [](const Coroutine& c) { return std::tie(c.location, c.symbol, c.size, c.toolchain, c.approximate); });
  mergeAlike(report.forwarders, ofForwarders, [](const Forwarder& f) { return std::tie(f.location, f.symbol); });
  mergeAlike(report.functions, std::vector<unsigned>(report.functions.size()),
             [](const PlainFunction& f) { return std::tie(f.location, f.name, f.toolchain); });
  llvm::stable_sort(report.coroutines, [](const Coroutine& a, const Coroutine& b) { return a.size > b.size; });

  std::set<Location> measured;
  for (const Coroutine& coroutine : report.coroutines) measured.insert(coroutine.location);
  std::erase_if(report.skipped,
                [&](const Skipped& s) { return s.kind == SkippedKind::Template && measured.contains(s.location); });
  makeSet(report.skipped);
  return report;
}

const Occupant* promiseOf(const Frame& frame) {
  const auto slot =
      llvm::find_if(frame.slots, [](const Slot& s) { return s.occupants.front().cause == Cause::Promise; });
  return slot == frame.slots.end() ? nullptr : &slot->occupants.front();
}

const Slot* indexSlotOf(const Frame& frame) {
  const auto slot = llvm::find_if(frame.slots, [](const Slot& s) {
    return llvm::is_contained({"suspension index", "_Coro_resume_index", "_Coro_resume_at"}, s.occupants.front().name);
  });
  return slot == frame.slots.end() ? nullptr : &*slot;
}

bool anySizeUnread(const Report& report) {
  return llvm::any_of(report.skipped, [](const Skipped& s) { return s.reason.code() == Code::NoFrameType; });
}

Bytes roundedLike(const Frame& frame, Bytes size) {
  const bool isRounded = llvm::any_of(frame.notes, [](const Reason& note) { return note.code() == Code::RoundedSize; });
  return isRounded && frame.align != 0 ? llvm::alignTo(size, frame.align) : size;
}

bool anyUnitFailed(const Report& report) {
  return llvm::any_of(report.skipped, [](const Skipped& s) { return s.kind == SkippedKind::Unit; });
}

// A saved refusal has only its words.
std::string objectOf(const Remark& refusal, Wording word) {
  const std::string words = word(refusal.reason);
  return llvm::StringRef(words).split(": ").first.split('`').second.split('`').first.str();
}

std::vector<Remark> standingRefusals(const Remedies& remedies, Wording word) {
  std::vector<Remark> standing = remedies.refusals;
  for (const Fix& fix : remedies.fixes)
    std::erase_if(standing, [&](const Remark& refusal) {
      return llvm::StringRef(fix.title).contains("`" + objectOf(refusal, word) + "`") ||
             llvm::any_of(fix.edits, [&](const Edit& edit) {
               return edit.begin <= refusal.location && refusal.location < edit.end;
             });
    });
  return standing;
}

}  // namespace corosize
