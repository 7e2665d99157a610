#include "diff/snapshot.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <set>
#include <tuple>

#include "support/error.h"
#include "support/inputs.h"
#include "support/names.h"

namespace corosize {
namespace {

/// Comparing every pair in a larger group would be slow, so its members are paired in order.
constexpr std::size_t kMaxComparisons = 250'000;

/// Register values have no names that last, so they count as one object.
std::map<std::string, Occupant> objectsOf(const Coroutine& coroutine) {
  std::vector<const Occupant*> occupants;
  std::map<std::string, Occupant> objects;
  for (const Slot& slot : coroutine.slots)
    for (const Occupant& occupant : slot.occupants) {
      if (occupant.cause == Cause::Spill)
        objects.try_emplace("spills", Occupant{.cause = Cause::Spill}).first->second.size += occupant.size;
      else if (occupant.cause != Cause::Header && occupant.cause != Cause::Padding && occupant.size > 0)
        occupants.push_back(&occupant);
    }
  llvm::stable_sort(occupants, [](const Occupant* a, const Occupant* b) {
    return std::tie(b->size, a->location) < std::tie(a->size, b->location);
  });
  std::map<std::string, unsigned> counts;
  for (const auto& [name, object] : objects) counts[name] = 1;
  for (const Occupant* occupant : occupants) {
    const unsigned count = ++counts[occupant->name];
    objects[count == 1 ? occupant->name : text("{0} #{1}", occupant->name, count)] = *occupant;
  }
  return objects;
}

/// Gives objects that are named in another way the names of `objects`: of one with the same size, or else by rank.
std::map<std::string, Bytes> namedLike(const std::map<std::string, Occupant>& objects,
                                       const std::map<std::string, Bytes>& others) {
  const auto all = llvm::make_second_range(others);
  std::multiset<Bytes, std::greater<>> sizes(all.begin(), all.end());
  std::multimap<Bytes, std::string, std::greater<>> left;
  std::map<std::string, Bytes> named;
  for (const auto& [name, object] : objects) {
    if (sizes.extract(object.size))
      named[name] = object.size;
    else
      left.emplace(object.size, name);
  }
  for (const auto& [object, size] : llvm::zip(left, sizes)) named[object.second] = size;
  return named;
}

Bytes difference(Bytes a, Bytes b) { return a > b ? a - b : b - a; }

/// Smaller is more alike: the objects that only one of them has, and then the difference in size.
std::pair<std::size_t, Bytes> distance(const Snapshot& a, const Snapshot& b) {
  const std::size_t shared = llvm::count_if(a.objects, [&](const auto& o) { return b.objects.contains(o.first); });
  return {a.objects.size() + b.objects.size() - 2 * shared, difference(a.size, b.size)};
}

using Filter = bool (*)(const Snapshot& before, const Snapshot& after);

bool isEitherBuilt(const Snapshot& a, const Snapshot& b) { return a.isBuilt || b.isBuilt; }

bool isPlacedOtherwise(const Snapshot& a, const Snapshot& b) {
  return isEitherBuilt(a, b) &&
         (!(b.isInternal || isLambda(b)) || llvm::sys::path::filename(a.file) == llvm::sys::path::filename(b.file));
}

class Pairing {
 public:
  Pairing(const std::vector<Snapshot>& before, const std::vector<Snapshot>& after)
      : before_(before), after_(after), taken_(before.size()), predecessors_(after.size()) {}

  /// Among those still single, pairs the most alike of each `key`.
  template <class Key>
  void pairBy(Key key, Filter allows = [](const Snapshot&, const Snapshot&) { return true; }) {
    struct Group {
      std::vector<std::size_t> before, after;
    };
    std::map<std::invoke_result_t<Key, const Snapshot&>, Group> groups;
    for (const auto [index, snapshot] : llvm::enumerate(before_))
      if (!taken_[index]) groups[key(snapshot)].before.push_back(index);
    for (const auto [index, snapshot] : llvm::enumerate(after_))
      if (!predecessors_[index]) groups[key(snapshot)].after.push_back(index);
    for (const auto& [unused, group] : groups) pairGroup(group.before, group.after, allows);
  }

  std::vector<std::optional<std::size_t>> take() { return std::move(predecessors_); }

 private:
  void pairGroup(const std::vector<std::size_t>& before, const std::vector<std::size_t>& after, Filter allows) {
    std::vector<std::tuple<std::pair<std::size_t, Bytes>, std::size_t, std::size_t>> candidates;
    if (before.size() * after.size() > kMaxComparisons) {
      for (const auto [old, current] : llvm::zip(before, after)) candidates.emplace_back(std::pair(0, 0), current, old);
    } else {
      for (const std::size_t old : before)
        for (const std::size_t current : after)
          candidates.emplace_back(distance(before_[old], after_[current]), current, old);
    }
    llvm::sort(candidates);
    for (const auto& [unused, current, old] : candidates) {
      if (taken_[old] || predecessors_[current] || !allows(before_[old], after_[current])) continue;
      taken_[old] = true;
      predecessors_[current] = old;
    }
  }

  const std::vector<Snapshot>& before_;
  const std::vector<Snapshot>& after_;
  std::vector<bool> taken_;
  std::vector<std::optional<std::size_t>> predecessors_;
};

}  // namespace

std::string idOf(const Coroutine& coroutine) { return hashContents(coroutine.symbol).substr(0, 8); }

Snapshot snapshotOf(const Coroutine& coroutine) {
  Snapshot snapshot{coroutine.location.file, coroutine.name, coroutine.toolchain, coroutine.size};
  for (const auto& [name, object] : objectsOf(coroutine)) snapshot.objects[name] = object.size;
  snapshot.id = idOf(coroutine);
  snapshot.isBuilt = coroutine.basis == Basis::Binary;
  snapshot.isInternal = coroutine.internal;
  return snapshot;
}

bool isLambda(const Snapshot& snapshot) { return llvm::StringRef(bareName(snapshot.name)).ends_with("(lambda)"); }

std::vector<std::optional<std::size_t>> findPredecessors(const std::vector<Snapshot>& before,
                                                         const std::vector<Snapshot>& after) {
  Pairing pairing(before, after);
  pairing.pairBy([](const Snapshot& s) { return std::tie(s.file, s.name, s.toolchain, s.size, s.objects); });
  if (llvm::any_of(llvm::concat<const Snapshot>(before, after), [](const Snapshot& s) { return s.isBuilt; })) {
    pairing.pairBy([](const Snapshot& s) { return std::tie(s.id, s.file, s.size); }, isEitherBuilt);
    pairing.pairBy(
        [](const Snapshot& s) { return std::tuple(s.file, bareName(s.name), s.size); },
        [](const Snapshot& a, const Snapshot& b) { return isEitherBuilt(a, b) && (a.id.empty() || isLambda(b)); });
    // A lambda's symbol changes when another is added above it.
    pairing.pairBy([](const Snapshot& s) { return std::pair(s.file, bareName(s.name)); },
                   [](const Snapshot& a, const Snapshot& b) { return isEitherBuilt(a, b) && isLambda(b); });
    pairing.pairBy([](const Snapshot& s) { return std::tie(s.id, s.file); }, isEitherBuilt);
    pairing.pairBy([](const Snapshot& s) { return std::tie(s.id, s.size); }, isPlacedOtherwise);
    pairing.pairBy([](const Snapshot& s) { return s.id; }, isPlacedOtherwise);
  }
  pairing.pairBy([](const Snapshot& s) { return std::tie(s.file, s.name, s.toolchain); });
  pairing.pairBy([](const Snapshot& s) { return std::tie(s.file, s.name); });
  // Its parameters changed; or it is untouched, in another file.
  pairing.pairBy([](const Snapshot& s) { return std::pair(s.file, bareName(s.name)); });
  pairing.pairBy([](const Snapshot& s) { return std::tie(s.name, s.toolchain, s.size, s.objects); });
  return pairing.take();
}

std::vector<ObjectChange> objectChanges(Snapshot before, const Coroutine& after) {
  const std::map<std::string, Occupant> objects = objectsOf(after);
  if (before.isBuilt != (after.basis == Basis::Binary)) before.objects = namedLike(objects, before.objects);
  std::vector<ObjectChange> changes;
  for (const auto& [name, object] : objects) {
    const auto old = before.objects.find(name);
    ObjectChange change{name, old == before.objects.end() ? 0 : old->second, object.size,
                        object.call.value_or(object.location), object.cause};
    if (change.location.line == 0) change.location = after.location;
    if (!object.members.empty())
      change.member = *llvm::max_element(object.members, [](auto& a, auto& b) { return a.size < b.size; });
    if (change.before != change.after) changes.push_back(std::move(change));
  }
  for (const auto& [name, size] : before.objects)
    if (!objects.contains(name)) changes.push_back({name, size});
  const auto growth = [](const ObjectChange& c) {
    return static_cast<double>(c.after) - static_cast<double>(c.before);
  };
  llvm::stable_sort(changes, [&](const ObjectChange& a, const ObjectChange& b) { return growth(a) > growth(b); });
  return changes;
}

std::string describe(const ObjectChange& change) {
  const std::string name = shorten(change.name, 60);
  if (change.before == 0) return text("`{0}` ({1} B) was added", name, change.after);
  if (change.after == 0) return text("`{0}` ({1} B) is gone", name, change.before);
  return text("`{0}` {1} from {2} B to {3} B", name, change.after > change.before ? "grew" : "shrank", change.before,
              change.after);
}

}  // namespace corosize
