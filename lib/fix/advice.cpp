#include "fix/advice.h"

#include <llvm/ADT/STLExtras.h>

#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

bool matters(Bytes bytes, const Coroutine& coroutine) {
  return bytes >= leastSaving(coroutine.size) && bytes * 5 >= coroutine.size;
}

void adviseOnMembers(Coroutine& coroutine) {
  std::set<Location> seen;
  for (const Occupant* occupant : largestOccupants(coroutine))
    for (const Member& member : occupant->members)
      if (!member.sizedBy.empty() && matters(member.size, coroutine) && !occupant->needed.empty() &&
          seen.insert(member.location).second)
        coroutine.advice.push_back(
            {member.location, reason(Code::SizedByConstant, member.path, abridge(occupant->type, 60), member.size,
                                     coroutine.size, member.sizedBy, member.location.file, member.location.line)});
}

struct Callers {
  std::size_t count = 0;
  bool allAwaitAtOnce = true;
};

/// A reference dangles unless the argument outlives the coroutine, as it does when the call is awaited at once.
void adviseOnParameters(const Callers& callers, Coroutine& coroutine) {
  for (const Occupant* occupant : largestOccupants(coroutine))
    if (occupant->cause == Cause::Parameter && matters(occupant->size, coroutine) && callers.count != 0 &&
        callers.allAwaitAtOnce)
      coroutine.advice.push_back(
          {occupant->location, reason(Code::PassByReference, occupant->name, occupant->size, callers.count)});
}

bool mayGainFromSearch(const Coroutine& coroutine) {
  return llvm::StringRef(coroutine.toolchain.compiler).starts_with("clang") && !coroutine.approximate &&
         llvm::any_of(largestOccupants(coroutine), [](const Occupant* o) {
           return (o->cause == Cause::Compiler || o->cause == Cause::Inlined) && o->size >= 16;
         });
}

}  // namespace

Reason whyNothingHelps(const Frame& frame) {
  if (frame.approximate) return Code::CannotMeasure;
  const std::vector<const Occupant*> largest = largestOccupants(frame);
  if (largest.empty()) return {};
  if (largest.front()->cause == Cause::Unexplained) return largest.front()->detail;
  const bool isNeeded = frame.needed + leastSaving(frame.size) > frame.size;
  return because(
      reason(isNeeded ? Code::AllNeeded : Code::NoFixKnown, isNeeded ? frame.needed : leastSaving(frame.size),
             largest.front()->size, largest.front()->name),
      largest.front()->detail);
}

llvm::Error advise(Report& report, llvm::function_ref<bool(const Coroutine&)> wanted, const Workbench& bench) {
  std::map<std::string, Callers> callers;
  const auto count = [&](const Calls& calls) {
    for (const Call& call : calls.sites) {
      Callers& its = callers[call.callee];
      its = {its.count + 1, its.allAwaitAtOnce && call.atOnce && call.kind != CallKind::Detached};
    }
  };
  for (const Coroutine& coroutine : report.coroutines) count(coroutine.calls);
  for (const Forwarder& forwarder : report.forwarders) count(forwarder.calls);

  std::vector<Coroutine*> searched;
  std::set<std::string> units;
  for (Coroutine& coroutine : report.coroutines) {
    if (!wanted(coroutine)) continue;
    adviseOnMembers(coroutine);
    adviseOnParameters(callers[coroutine.ourSymbol()], coroutine);
    if (!mayGainFromSearch(coroutine)) continue;
    searched.push_back(&coroutine);
    units.insert(coroutine.units.begin(), coroutine.units.end());
  }

  bench.run.expect("trying a compiler flag", 1);
  auto after = bench.measure(units, {bench.overlay, {"-mllvm", kSearchLimitFlag}}, Purpose::Sizes);
  if (!after) return after.takeError();
  for (Coroutine* coroutine : searched)
    for (const Coroutine* now : successorsOf({coroutine}, {}, *after))
      if (now->size + leastSaving(coroutine->size) <= coroutine->size)
        coroutine->advice.push_back(
            {coroutine->location, reason(Code::RaiseSearchLimit, kSearchLimitFlag, coroutine->size, now->size)});
  return llvm::Error::success();
}

}  // namespace corosize
