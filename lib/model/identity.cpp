#include "model/identity.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include "support/error.h"
#include "support/inputs.h"
#include "support/names.h"

namespace corosize {
namespace {

namespace path = llvm::sys::path;

/// A coroutine that is moved into a lambda gets that lambda in its name.
std::string withoutLambdas(std::string name) {
  for (std::size_t at = 0; (at = name.find("(lambda)::")) != std::string::npos;) name.erase(at, 10);
  return name;
}

/// A macro can change the template arguments in a name.
std::string withoutNumbers(std::string name) {
  std::erase_if(name, llvm::isDigit);
  return name;
}

enum class Fit { None, ButForNumbers, ByName, Exact };

Fit nameFit(const Coroutine& candidate, const Coroutine& frame) {
  if (candidate.toolchain.compiler != frame.toolchain.compiler ||
      candidate.toolchain.target != frame.toolchain.target ||
      llvm::none_of(frame.units, [&](const std::string& unit) { return llvm::is_contained(candidate.units, unit); }))
    return Fit::None;
  if (candidate.symbol == frame.symbol && candidate.name == frame.name) return Fit::Exact;
  if (withoutLambdas(candidate.name) == withoutLambdas(frame.name)) return Fit::ByName;
  return bareName(candidate.name) == bareName(frame.name) &&
                 withoutNumbers(candidate.name) == withoutNumbers(frame.name)
             ? Fit::ButForNumbers
             : Fit::None;
}

/// One file may be built at two levels of optimisation, and a trial's flags may change the level.
std::pair<Fit, bool> fitOf(const Coroutine& candidate, const Coroutine& frame) {
  return {nameFit(candidate, frame), candidate.toolchain == frame.toolchain};
}

}  // namespace

bool isLambda(llvm::StringRef name) { return llvm::StringRef(bareName(name)).ends_with("(lambda)"); }

bool mentionsLambda(llvm::StringRef name) { return name.contains("(lambda)"); }

std::string idOf(const Definition& function) { return hashContents(function.symbol).substr(0, 8); }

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

Snapshot snapshotOf(const Coroutine& coroutine) {
  Snapshot snapshot{.file = coroutine.location.file,
                    .name = coroutine.name,
                    .toolchain = coroutine.toolchain,
                    .size = coroutine.size,
                    .id = idOf(coroutine),
                    .digest = coroutine.digest,
                    .units = coroutine.units,
                    .isBuilt = coroutine.basis == Basis::Binary,
                    .isInternal = coroutine.internal};
  for (const auto& [name, object] : objectsOf(coroutine)) snapshot.objects[name] = object.size;
  return snapshot;
}

Snapshot snapshotOf(const PlainFunction& function) {
  return {function.location.file, function.name, function.toolchain, 0, {}, idOf(function), "", function.units};
}

const Coroutine* successorAmong(llvm::ArrayRef<const Coroutine*> nearby, const Coroutine& frame) {
  const auto* found = llvm::max_element(
      nearby, [&](const Coroutine* a, const Coroutine* b) { return fitOf(*a, frame) < fitOf(*b, frame); });
  return found == nearby.end() || nameFit(**found, frame) == Fit::None ? nullptr : *found;
}

const Coroutine* counterpartOf(const Coroutine& built, const Report& report) {
  std::vector<const Coroutine*> all;
  for (const Coroutine& coroutine : report.coroutines)
    if (coroutine.symbol == built.symbol && (built.size == 0 || roundedLike(built, coroutine.size) == built.size))
      all.push_back(&coroutine);
  const auto isElsewhere = [&](const Coroutine* c) {
    return path::filename(c->location.file) != path::filename(built.location.file);
  };
  if (built.size != 0) std::erase_if(all, isElsewhere);
  const auto isLikeFirst = [&](const Coroutine* c) {
    return c->size == all[0]->size && c->location == all[0]->location;
  };
  return !all.empty() && llvm::all_of(all, isLikeFirst) ? all.front() : nullptr;
}

// Several can have one symbol: those of internal linkage, and one that units lay out differently, of which the linker
// keeps any.
const Coroutine* counterpartAmong(std::vector<const Coroutine*> namesakes, llvm::StringRef unit, Bytes size) {
  const auto isElsewhere = [&](const Coroutine* c) {
    return c->internal &&
           llvm::none_of(c->units, [&](llvm::StringRef own) { return path::filename(own) == path::filename(unit); });
  };
  if (!unit.empty() && !llvm::all_of(namesakes, isElsewhere)) std::erase_if(namesakes, isElsewhere);
  if (namesakes.empty()) return nullptr;
  const auto rank = [&](const Coroutine* c) { return std::pair(c->size == size, c->chain.peakBytes); };
  return *llvm::max_element(namesakes, [&](const Coroutine* a, const Coroutine* b) { return rank(a) < rank(b); });
}

}  // namespace corosize
