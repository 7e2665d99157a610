#include "model/report.h"

#include <llvm/ADT/STLExtras.h>

#include <set>
#include <tuple>

namespace corosize {
namespace {

/// Keeps one of each `key`: that of the first unit by name, with the units of them all.
template <class Function, class Key>
void mergeAlike(std::vector<Function>& functions, Key key) {
  llvm::stable_sort(functions, [&](const Function& a, const Function& b) {
    return std::tuple_cat(key(a), std::tie(a.units)) < std::tuple_cat(key(b), std::tie(b.units));
  });
  std::vector<Function> distinct;
  for (Function& function : functions) {
    if (distinct.empty() || key(distinct.back()) != key(function)) {
      distinct.push_back(std::move(function));
      continue;
    }
    llvm::append_range(distinct.back().units, function.units);
    if constexpr (std::is_same_v<Function, Coroutine>) {
      for (Proposal& proposal : distinct.back().proposals) keepCommonVariants(proposal, function.proposals);
      std::erase_if(distinct.back().proposals, [](const Proposal& p) { return p.variants.empty(); });
    }
  }
  for (Function& function : distinct) {
    llvm::sort(function.units);
    function.units.erase(llvm::unique(function.units), function.units.end());
  }
  functions = std::move(distinct);
}

template <class T>
void moveInto(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

std::vector<const Occupant*> largestOccupants(const Coroutine& coroutine) {
  std::vector<const Occupant*> occupants;
  for (const Slot& slot : coroutine.slots) {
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
    moveInto(report.skipped, part.skipped);
  }
  mergeAlike(report.coroutines,
             [](const Coroutine& c) { return std::tie(c.location, c.symbol, c.size, c.toolchain, c.approximate); });
  mergeAlike(report.forwarders, [](const Forwarder& f) { return std::tie(f.location, f.symbol); });
  llvm::stable_sort(report.coroutines, [](const Coroutine& a, const Coroutine& b) { return a.size > b.size; });

  std::set<Location> measured;
  for (const Coroutine& coroutine : report.coroutines) measured.insert(coroutine.location);
  std::erase_if(report.skipped,
                [&](const Skipped& s) { return s.kind == SkippedKind::Template && measured.contains(s.location); });
  llvm::sort(report.skipped);
  report.skipped.erase(llvm::unique(report.skipped), report.skipped.end());
  return report;
}

bool anyUnitFailed(const Report& report) {
  return llvm::any_of(report.skipped, [](const Skipped& s) { return s.kind == SkippedKind::Unit; });
}

}  // namespace corosize
