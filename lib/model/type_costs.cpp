#include "model/type_costs.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

#include "model/identity.h"

namespace corosize {

std::vector<TypeCost> costsByType(const Report& report) {
  std::map<std::string, TypeCost> types;
  for (const Coroutine& coroutine : report.coroutines) {
    if (!coroutine.listed) continue;
    std::set<std::string> seen;
    for (const Occupant* occupant : largestOccupants(coroutine)) {
      llvm::StringRef type = occupant->type;
      if (!type.ends_with("*") && !type.ends_with("&")) type.consume_front("const ");
      const bool isFrame = occupant->cause == Cause::ChildFrame;
      const std::string name = isFrame ? occupant->name : type.empty() ? "(unknown)" : type.str();
      // Lambdas share their name.
      const std::string key = mentionsLambda(name) ? text("{0} {1}", name, occupant->size) : name;
      TypeCost& cost = types.try_emplace(key, TypeCost{name, isFrame}).first->second;
      cost.bytes += occupant->size;
      cost.size = std::max(cost.size, occupant->size);
      cost.frames += seen.insert(key).second;
      cost.approximate = cost.approximate || coroutine.approximate;
      if (!cost.largestMember && !occupant->members.empty()) cost.largestMember = &occupant->members.front();
    }
  }
  std::vector<TypeCost> costs;
  llvm::append_range(costs, llvm::make_second_range(types));
  llvm::stable_sort(costs, [](const TypeCost& a, const TypeCost& b) { return a.bytes > b.bytes; });
  return costs;
}

}  // namespace corosize
