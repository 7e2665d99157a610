#include "worker/frame/cause.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace corosize {
namespace {

/// For an object that no suspension needs or even spans.
std::pair<Cause, Reason> compilerCause(const SourceObject& object, const Resident& resident, FrameModel model) {
  const Code loop = Code::EscapesInLoop;
  const Code argument = Code::UnboundedArgument;
  if (model == FrameModel::Gcc) return {Cause::Compiler, Code::GccKeepsLocals};
  if (resident.kind == Resident::Kind::Spill) return {Cause::Spill, Code::ValueKept};
  if (object.kind == ObjectKind::Argument && resident.markers == Markers::None) return {Cause::CallArgument, argument};
  if (resident.kind == Resident::Kind::Named) {  // Another Clang does not show us its lifetime markers.
    if (object.inSuspendingLoop) return {Cause::Loop, loop};
    return {Cause::Unexplained, Code::KeptWithoutCause};
  }
  switch (resident.markers) {
    case Markers::Reenter: return {Cause::Loop, loop};
    case Markers::Clear: return {Cause::Compiler, Code::SearchLimit};
    case Markers::Span: return {Cause::Compiler, Code::SharedCleanUp};
    case Markers::None: break;
  }
  return {Cause::Compiler, object.isVariable ? Code::JumpPassesDeclaration : Code::UnboundedTemporary};
}

}  // namespace

std::pair<Cause, Reason> causeOf(const SourceObject& object, const Resident& resident, const SourceFrame& frame,
                                 FrameModel model) {
  if (object.kind == ObjectKind::Parameter)
    return {Cause::Parameter, object.needed.size() == 1 && object.needed[0] == 0 && frame.states.size() > 2
                                  ? Code::ParameterUntilStart
                                  : Code::Parameter};
  if (object.kind == ObjectKind::Awaiter && !object.alive.empty()) return {Cause::Awaiter, Code::Awaited};
  switch (object.need) {
    case Need::Used: return {Cause::UsedAfter, object.detail};
    case Need::Awaited: return {Cause::Awaiter, object.detail};
    case Need::Borrowed: return {Cause::Borrowed, object.detail};
    case Need::Destructor: return {Cause::Destructor, object.detail};
    case Need::None: break;
  }
  const bool spans = !(object.kind == ObjectKind::Argument ? object.alive : object.reserved).empty();
  if (!spans || resident.kind == Resident::Kind::Spill) return compilerCause(object, resident, model);
  return {object.kind == ObjectKind::Local ? Cause::InScope : Cause::Temporary, object.detail};
}

void explainUnshared(std::vector<Slot>& slots, llvm::ArrayRef<const Resident*> residents, FrameModel model) {
  constexpr Bytes kLeast = 16;
  // Another Clang does not show us its lifetime markers.
  std::vector<unsigned> order;
  for (const auto [index, slot] : llvm::enumerate(slots))
    if (const Resident* resident = residents[index];
        resident && slot.size >= kLeast && !slot.occupants[0].held.empty() && !isOverhead(slot.occupants[0].cause) &&
        resident->kind == (model == FrameModel::Gcc ? Resident::Kind::Named : Resident::Kind::Storage))
      order.push_back(index);
  llvm::stable_sort(order, [&](unsigned a, unsigned b) { return slots[a].size > slots[b].size; });

  // Packs them as LLVM would if it saw the source's lifetimes.
  std::vector<std::pair<unsigned, std::set<unsigned>>> packed;  // A slot, and the states at which it is taken.
  for (const unsigned index : order) {
    std::set<unsigned> held;
    for (const Occupant& occupant : slots[index].occupants) held.insert(occupant.held.begin(), occupant.held.end());
    const auto host = llvm::find_if(packed, [&](const auto& other) {
      return llvm::none_of(held, [&](unsigned state) { return other.second.contains(state); });
    });
    if (host == packed.end()) {
      packed.emplace_back(index, std::move(held));
      continue;
    }
    host->second.merge(held);
    const Resident& own = *residents[index];
    const Resident& other = *residents[host->first];
    const DeadEnd meeting = std::min(own.deadEnd, other.deadEnd);
    slots[index].unshared = model == FrameModel::Gcc                ? Code::GccSharesNothing
                            : model == FrameModel::ClangUnoptimized ? Code::NotSharedUnoptimised
                            : own.markers == Markers::None || other.markers == Markers::None ? Code::NotSharedUnbounded
                            : meeting == DeadEnd::Terminate                                  ? Code::MeetAtTerminate
                            : meeting == DeadEnd::Throw && own.deadEnd == other.deadEnd      ? Code::MeetAtThrow
                                                                                             : Code::MeetInCleanUp;
  }
}

void nameCompilerStorage(const Resident& resident, const Origin* origin, Occupant& occupant) {
  struct Known {
    llvm::StringLiteral prefix, name;
  };
  constexpr Known known[] = {{"exn.slot", "exception in flight"},
                             {"ehselector.slot", "exception type"},
                             {"cleanup.dest", "where to go after clean-up"},
                             {"cleanup.cond", "whether a conditional temporary exists"},
                             {"cleanup.isactive", "whether a clean-up is due"},
                             {"cond-cleanup", "address of a conditional temporary"},
                             {"gro.active", "whether the return object exists"},
                             {"resume.eh", "whether the first resumption can throw"},
                             {"nrvo", "whether the result is built"},
                             {"arrayinit", "progress of an array's initialisation"},
                             {"__coro_gro", "return object"},
                             {"retval", "return value"},
                             {"result.ptr", "address of the result"},
                             {"undef.agg.tmp", "empty result of a call"},
                             {"tmp.exprcleanup", "value kept while destructors run"},
                             {"tmp.coerce", "copy for the calling convention"},
                             {"coerce", "copy for the calling convention"},
                             {"byval-temp", "copy for the calling convention"},
                             {"indirect-arg-temp", "copy for the calling convention"},
                             {".atomictmp", "operand of an atomic operation"},
                             {"atomic-temp", "result of an atomic operation"}};
  const llvm::StringRef name = origin ? origin->name : resident.name;
  const auto* found = llvm::find_if(known, [&](const Known& k) { return name.starts_with(k.prefix); });
  if (found != std::end(known)) occupant.name = found->name;

  if (resident.kind == Resident::Kind::Spill) {
    occupant.cause = Cause::Spill;
    occupant.detail = resident.callee.empty() ? Code::Register : reason(Code::InlinedRegister, resident.callee);
  } else if (found != std::end(known) || name.contains("addr") ||
             (resident.kind == Resident::Kind::Named && name.starts_with("T0"))) {
    if (found == std::end(known)) occupant.name = name.contains("addr") ? "address of an argument" : "temporary";
    occupant.cause = Cause::Compiler;
    occupant.detail = Code::Bookkeeping;
  } else {
    occupant.name = name.empty() ? "unknown" : name.str();
    occupant.cause = Cause::Unexplained;
    occupant.detail = Code::MatchesNothing;
  }
}

}  // namespace corosize
