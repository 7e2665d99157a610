#include "diff/objects.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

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

}  // namespace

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
