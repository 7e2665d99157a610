#include "tune/members.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

namespace corosize {

constexpr std::size_t kMostMembers = 10;

std::vector<MemberCost> costliestMembers(const Report& report, const std::vector<const Coroutine*>& frames) {
  std::multimap<llvm::StringRef, const Anatomy*> anatomies;
  for (const Anatomy& anatomy : report.anatomies) anatomies.emplace(anatomy.type, &anatomy);

  std::map<Location, MemberCost> costs;
  for (const Coroutine* frame : frames) {
    std::set<Location> seen;
    for (const Occupant* occupant : largestOccupants(*frame)) {
      if (occupant->cause != Cause::Promise && occupant->cause != Cause::Awaiter) continue;
      llvm::StringRef type = occupant->type;
      type.consume_front("const ");
      // Units may give one name different layouts.
      const auto candidates = llvm::make_second_range(llvm::make_range(anatomies.equal_range(type)));
      const auto found = llvm::find_if(candidates, [&](const Anatomy* a) { return a->size == occupant->size; });
      if (found == candidates.end()) continue;
      for (const Member& member : (*found)->members) {
        MemberCost& cost = costs[member.location];
        if (member.size > cost.member.size) cost.member = member;
        cost.bytes += member.size;
        cost.frames += seen.insert(member.location).second;
      }
    }
  }
  std::vector<MemberCost> ranked;
  llvm::append_range(ranked, llvm::make_second_range(costs));
  llvm::stable_sort(ranked, [](const MemberCost& a, const MemberCost& b) { return a.bytes > b.bytes; });
  ranked.resize(std::min(ranked.size(), kMostMembers));
  return ranked;
}

}  // namespace corosize
