#include "fix/advice.h"

#include <llvm/ADT/STLExtras.h>

#include "model/error.h"
#include "model/names.h"

namespace corosize {
namespace {

constexpr const char* kSearchLimitFlag = "-dom-tree-reachability-max-bbs-to-explore=100000";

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
            {member.location, text("`{0}` of `{1}` holds {2} B of {3} B; {4} sets its size ({5}:{6})", member.path,
                                   shorten(occupant->type, 60), member.size, coroutine.size, member.sizedBy,
                                   member.location.file, member.location.line)});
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
          {occupant->location,
           text("passing `{0}` by reference would take its {1} B out of this frame; the {2} from coroutines "
                "{3} awaited at once, but check any from plain functions",
                occupant->name, occupant->size, counted(callers.count, "call"),
                callers.count == 1 ? "is" : "are all")});
}

bool mayGainFromSearch(const Coroutine& coroutine) {
  return llvm::StringRef(coroutine.toolchain.compiler).starts_with("clang") && !coroutine.approximate &&
         llvm::any_of(largestOccupants(coroutine), [](const Occupant* o) {
           return (o->cause == Cause::Compiler || o->cause == Cause::Inlined) && o->size >= 16;
         });
}

}  // namespace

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
    adviseOnParameters(callers[coroutine.linkName.empty() ? coroutine.symbol : coroutine.linkName], coroutine);
    if (!mayGainFromSearch(coroutine)) continue;
    searched.push_back(&coroutine);
    units.insert(coroutine.units.begin(), coroutine.units.end());
  }

  auto after = bench.measure(units, bench.overlay, {"-mllvm", kSearchLimitFlag});
  if (!after) return after.takeError();
  for (Coroutine* coroutine : searched)
    for (const Coroutine* now : successorsOf({coroutine}, {}, *after))
      if (now->size + leastSaving(coroutine->size) <= coroutine->size)
        coroutine->advice.push_back(
            {coroutine->location,
             text("compiling with `-mllvm {0}` lets LLVM see more lifetimes end: {1} B -> {2} B (measured)",
                  kSearchLimitFlag, coroutine->size, now->size)});
  return llvm::Error::success();
}

}  // namespace corosize
