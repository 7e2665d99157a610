#include "worker/layout/residents.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Coroutines/CoroInstr.h>

#include "worker/layout/origins.h"
#include "worker/layout/witness.h"

namespace corosize {
namespace {

bool isMarker(const llvm::User* user, llvm::Intrinsic::ID id, const llvm::AllocaInst& alloca) {
  const auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(user);
  return marker && marker->getIntrinsicID() == id && marker->getArgOperand(0) == &alloca;
}

/// Whether `test` holds for an instruction on a path from `start` on which `alloca` has not ended.
bool reachesAlive(const llvm::Instruction& start, const llvm::AllocaInst& alloca,
                  llvm::function_ref<bool(const llvm::Instruction&)> test) {
  Blocks seen;
  for (llvm::SmallVector<const llvm::Instruction*> work{&start}; !work.empty();) {
    const llvm::Instruction* at = work.pop_back_val();
    const llvm::BasicBlock* block = at->getParent();
    for (; at && !isMarker(at, llvm::Intrinsic::lifetime_end, alloca); at = at->getNextNode())
      if (test(*at)) return true;
    if (at) continue;
    for (const llvm::BasicBlock* next : llvm::successors(block))
      if (seen.insert(next).second) work.push_back(&next->front());
  }
  return false;
}

/// CoroFrame.cpp shares a slot between objects that StackLifetime finds alive together nowhere, and that counts an
/// object as alive in a block if it is on any path there. Clang makes one block for all of a function's calls of
/// std::terminate, and one for all that follows its calls that never return.
DeadEnd deadEndOf(const llvm::AllocaInst& alloca) {
  DeadEnd found = DeadEnd::None;
  const auto note = [&](const llvm::Instruction& at) {
    if (llvm::isa<llvm::UnreachableInst>(at) && at.getParent()->hasNPredecessorsOrMore(2))
      found = std::max(found, at.getParent()->isLandingPad() ? DeadEnd::Terminate : DeadEnd::Throw);
    return found == DeadEnd::Terminate;
  };
  for (const llvm::User* user : alloca.users())
    if (isMarker(user, llvm::Intrinsic::lifetime_start, alloca))
      reachesAlive(*llvm::cast<llvm::Instruction>(user), alloca, note);
  return found;
}

/// The question that LLVM asks in SpillUtils.cpp, without its limit on the number of blocks.
Markers markersOf(const llvm::AllocaInst& alloca, const Blocks& loops) {
  Markers markers = Markers::None;
  for (const llvm::User* user : alloca.users()) {
    if (!isMarker(user, llvm::Intrinsic::lifetime_start, alloca)) continue;
    const auto* start = llvm::cast<llvm::Instruction>(user);
    if (reachesAlive(*start, alloca,
                     [](const llvm::Instruction& at) { return llvm::isa<llvm::AnyCoroSuspendInst>(at); }))
      return Markers::Span;
    markers = markers == Markers::Reenter || loops.contains(start->getParent()) ? Markers::Reenter : Markers::Clear;
  }
  return markers;
}

std::string describeSpill(const llvm::Value& value) {
  if (llvm::isa<llvm::Argument>(value)) return value.getName() == "agg.result" ? "address of the result" : "argument";
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
  if (call && call->getCalledFunction() && !call->getCalledFunction()->isIntrinsic())
    return "result of " + llvm::demangle(call->getCalledFunction()->getName());
  return "intermediate value";
}

void place(Resident& resident, const llvm::DILocation* position) {
  resident.location = locationOf(position);
  if (!position || !position->getInlinedAt()) return;
  while (position->getInlinedAt()->getInlinedAt()) position = position->getInlinedAt();
  resident.call = locationOf(position->getInlinedAt());
  resident.callee = position->getScope()->getSubprogram()->getName();
}

/// The position of a use that still shows which call an inlined alloca came through.
const llvm::DILocation* inlinedPositionOf(const llvm::AllocaInst& alloca) {
  const llvm::DILocation* declared = positionOf(alloca);
  if (declared && declared->getInlinedAt()) return declared;
  for (const llvm::User* user : alloca.users())
    if (const llvm::DILocation* use = llvm::cast<llvm::Instruction>(user)->getDebugLoc(); use && use->getInlinedAt())
      return use;
  return declared;
}

/// The variables that have this value, or one that LLVM computes anew from it after each suspension.
void addVariables(llvm::Value& value, std::vector<unsigned>& origins) {
  llvm::SmallVector<llvm::DbgVariableRecord*> records;
  llvm::findDbgUsers(&value, records);
  for (const llvm::DbgVariableRecord* record : records)
    if (const auto origin = originInName(record->getVariable()->getName())) origins.push_back(*origin);
  for (llvm::User* user : value.users())
    if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user); step && step->hasAllConstantIndices())
      addVariables(*step, origins);
}

}  // namespace

Blocks blocksInSuspendingLoops(const llvm::Function& function) {
  Blocks blocks;
  const auto suspends = [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, llvm::IsaPred<llvm::AnyCoroSuspendInst>);
  };
  for (auto component = llvm::scc_begin(&function); !component.isAtEnd(); ++component)
    if (component.hasCycle() && llvm::any_of(*component, suspends)) blocks.insert_range(*component);
  return blocks;
}

std::string typeName(const llvm::Type& type) {
  if (type.isPointerTy()) return "pointer";
  if (type.isIntegerTy(1)) return "bool";
  if (type.isIntegerTy()) return "int" + std::to_string(type.getIntegerBitWidth()) + "_t";
  if (const auto* record = llvm::dyn_cast<llvm::StructType>(&type); record && record->hasName())
    return record->getName().split('.').second.split('.').first.str();
  std::string name;
  llvm::raw_string_ostream(name) << type;
  return name;
}

Resident residentOf(llvm::Value& value, const llvm::Function& coroutine, const Blocks& loops,
                    const std::vector<Origin>& origins) {
  Resident resident{.kind = Resident::Kind::Spill};
  const std::optional<unsigned> tag = originInName(value.getName());
  if (tag) resident.origins.push_back(*tag);
  if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&value)) {
    resident.kind = Resident::Kind::Storage;
    resident.name = value.getName();
    resident.type = typeName(*alloca->getAllocatedType());
    resident.size = alloca->getAllocationSize(coroutine.getDataLayout()).value_or(llvm::TypeSize::getZero());
    resident.markers = markersOf(*alloca, loops);
    if (resident.markers == Markers::Span) resident.deadEnd = deadEndOf(*alloca);
    const bool own = tag && origins[*tag].function == coroutine.getName();
    if (own) resident.accesses = accessesOf(*alloca);
    place(resident, own ? outermost(positionOf(*alloca)) : inlinedPositionOf(*alloca));
    return resident;
  }
  resident.name = describeSpill(value);
  resident.type = typeName(*value.getType());
  if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value)) place(resident, instruction->getDebugLoc());
  addVariables(value, resident.origins);
  return resident;
}

}  // namespace corosize
