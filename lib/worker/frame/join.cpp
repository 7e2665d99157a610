#include "worker/frame/join.h"

#include "worker/frame/elisions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <set>

#include "support/error.h"
#include "support/names.h"
#include "worker/frame/cause.h"
#include "worker/frame/match.h"

namespace corosize {
namespace {

using Kind = Resident::Kind;

Slot unnamedSlot(Bytes offset, Bytes size, Cause cause) {
  const bool padding = cause == Cause::Padding;
  return {offset,
          size,
          {{.name = padding ? "padding" : "unknown",
            .size = size,
            .cause = cause,
            .detail = padding ? Reason() : Code::CompilerDoesNotSay}}};
}

Occupant occupantOf(const SourceObject& object, Bytes size) {
  return {.name = object.name,
          .type = object.type,
          .size = size,
          .align = std::max(object.typeAlign, object.statedAlign),
          .location = object.location,
          .held = object.reserved,
          .needed = object.needed,
          .members = size == object.size ? object.members : std::vector<Member>()};
}

/// A register value can be several variables at once: `Task f(Mutex& m) { Guard g(m); co_await x; }` keeps one pointer,
/// for `m` until the body starts and then for `g`. The one that the body needs most explains it best.
std::vector<Placement> placeOwn(std::vector<unsigned> objects, const Resident& resident, const SourceFrame& frame,
                                FrameModel model) {
  const auto rank = [&](unsigned index) {
    const SourceObject& object = frame.objects[index];
    return std::pair(llvm::count_if(object.needed, [](unsigned state) { return state != 0; }), object.need);
  };
  llvm::stable_sort(objects, [&](unsigned a, unsigned b) { return rank(a) > rank(b); });
  std::vector<Placement> placements;
  std::set<unsigned> covered;
  for (const unsigned index : objects) {
    const SourceObject& object = frame.objects[index];
    const std::size_t before = covered.size();
    covered.insert(object.needed.begin(), object.needed.end());
    if (!placements.empty() && covered.size() == before) continue;
    Occupant occupant = occupantOf(object, resident.size);
    std::tie(occupant.cause, occupant.detail) = causeOf(object, resident, frame, model);
    placements.push_back({index, std::move(occupant), resident.accesses});
  }
  return placements;
}

void fillStates(const SourceFrame& frame, const std::vector<Placement>& placements, Frame& joined) {
  // `needed` counts an object only as far as the compiler has kept it: a table of constants may need no bytes.
  std::vector<Bytes> kept(frame.objects.size());
  for (const Placement& placement : placements)
    if (placement.object) kept[*placement.object] += placement.occupant.size;
  const bool complete =
      llvm::none_of(joined.slots, [](const Slot& s) { return s.occupants[0].cause == Cause::Unexplained; });

  std::vector<Bytes> needed(frame.states.size(), fixedBytes(frame));
  for (const SourceState& state : frame.states)
    joined.states.push_back({state.kind, state.location.line, state.location.column, fixedBytes(frame)});
  for (const auto [object, bytes] : llvm::zip(frame.objects, kept))
    for (const unsigned index : object.alive) {
      const bool isNeeded = llvm::binary_search(object.needed, index);
      joined.states[index].live.push_back({object.name, object.size, isNeeded});
      joined.states[index].bytes += object.size;
      if (isNeeded) needed[index] += complete && !object.isScalar ? std::min(object.size, bytes) : object.size;
    }
  // An elided child is needed while its task exists.
  for (const Slot& slot : joined.slots)
    for (const Occupant& occupant : slot.occupants)
      for (const unsigned index : occupant.needed)
        if (occupant.cause == Cause::ChildFrame) needed[index] += occupant.size;
  joined.needed = std::min(joined.size, llvm::alignTo(*llvm::max_element(needed), frame.pointerSize));
}

void numberStates(const Layout& layout, const SourceFrame& frame, FrameModel model, std::vector<State>& states) {
  if (model == FrameModel::Gcc) {
    if (layout.suspensions.size() == states.size())
      for (auto [suspension, source, state] : llvm::zip(layout.suspensions, frame.states, states))
        if (source.isInOrder) state.index = suspension.first;
    return;
  }
  // The initial and the final one both bear the coroutine's own place.
  const auto body = llvm::drop_end(states);
  for (const auto& [index, place] : layout.suspensions) {
    const auto isThere = [&](const State& state) {
      return state.line == place.line && state.column == place.column &&
             (state.kind != StateKind::Initial || index == 0);
    };
    if (llvm::count_if(body, isThere) != 1) continue;
    State& state = *llvm::find_if(body, isThere);
    if (state.index)
      state.otherIndices.push_back(index);
    else
      state.index = index;
  }
}

std::vector<unsigned> statesHolding(const Elision& elision, const Calls& calls, const SourceFrame& frame) {
  std::vector<unsigned> states;
  if (const Call* call = callOf(elision, calls, CallKind::Elided))
    for (const auto [index, state] : llvm::enumerate(frame.states))
      if (llvm::is_contained(call->across, state.location)) states.push_back(index);
  return states;
}

}  // namespace

Joiner::Joiner(Surroundings surroundings) : surroundings_(std::move(surroundings)) {
  Function* current = nullptr;
  for (const auto [index, origin] : llvm::enumerate(surroundings_.origins)) {
    if (!current || origin.function != surroundings_.origins[current->firstOrigin].function)
      current = &(functions_[index] = {.firstOrigin = static_cast<unsigned>(index)});
    ++current->originCount;
  }
}

Joiner::Function& Joiner::functionOf(unsigned origin) { return std::prev(functions_.upper_bound(origin))->second; }

Location Joiner::relative(Location location) const {
  location.file = surroundings_.relative(location.file);
  return location;
}

std::vector<Placement> Joiner::place(const Resident& resident, const SourceFrame& frame, FrameModel model,
                                     const Definition& coroutine, const Calls& calls) {
  Occupant occupant{
      .name = resident.name, .type = resident.type, .size = resident.size, .location = relative(resident.location)};
  if (resident.kind == Kind::Header)
    return {{.occupant = {.name = resident.name, .size = resident.size, .cause = Cause::Header}}};
  if (resident.kind == Kind::Promise) {
    occupant = occupantOf(frame.promise, resident.size);
    occupant.cause = Cause::Promise;
    return {{.occupant = occupant}};
  }
  if (resident.kind == Kind::Child) {
    occupant = {.name = surroundings_.nameOf(resident.name),
                .type = "coroutine frame",
                .size = resident.size,
                .cause = Cause::ChildFrame,
                .detail = Code::ElidedChild,
                .child = resident.name};
    occupant.call = occupant.location = relative(resident.call.value_or(resident.location));
    occupant.held = occupant.needed = statesHolding({resident.name, occupant.location}, calls, frame);
    if (occupant.held.empty()) occupant.detail = Code::UnboundedChild;
    return {{.occupant = occupant}};
  }

  const std::string& ourSymbol = coroutine.ourSymbol();
  std::vector<unsigned> own;
  if (resident.object) own.push_back(*resident.object);
  const SourceObject* inlined = nullptr;
  const Origin* origin = nullptr;
  for (const unsigned candidate : resident.origins) {
    origin = &surroundings_.origins[candidate];
    Function& function = functionOf(candidate);
    const bool isOwn = origin->function == ourSymbol;
    if (!function.matches) {
      if (!isOwn) function.locals = surroundings_.localsOf(origin->function);
      function.matches =
          matchOrigins(llvm::ArrayRef(surroundings_.origins).slice(function.firstOrigin, function.originCount),
                       isOwn ? frame.objects : function.locals);
    }
    const std::optional<unsigned> match = (*function.matches)[candidate - function.firstOrigin];
    if (match && isOwn) own.push_back(*match);
    if (match && !isOwn && !function.locals.empty()) inlined = &function.locals[*match];
  }

  if (!own.empty()) return placeOwn(std::move(own), resident, frame, model);
  const bool foreign = origin && origin->function != ourSymbol;
  if (resident.kind == Kind::Storage && (foreign || (!origin && resident.call))) {
    if (inlined) occupant = occupantOf(*inlined, resident.size);
    if (!inlined) occupant.name = "temporary";
    occupant.held = occupant.needed = {};
    occupant.cause = Cause::Inlined;
    if (resident.call) occupant.call = relative(*resident.call);
    occupant.detail = reason(Code::InlinedLocal,
                             foreign ? shorten(bareName(surroundings_.nameOf(origin->function)), 36) : resident.callee,
                             resident.call ? std::to_string(resident.call->line) : "");
    return {{.occupant = occupant}};
  }
  if (resident.call) occupant.location = relative(*resident.call);
  nameCompilerStorage(resident, origin, occupant);
  return {{.occupant = occupant}};
}

std::vector<Placement> Joiner::join(const SourceFrame& frame, Layout layout, FrameModel model,
                                    const Definition& definition, const Calls& calls, Frame& joined) {
  matchNamedFields(layout, frame);
  joined.size = layout.size;
  joined.align = layout.align;
  joined.allocates = layout.allocates;

  std::vector<Placement> placements;
  const Cause gap = layout.gapsAreUnknown ? Cause::Unexplained : Cause::Padding;
  Bytes covered = 0;
  std::vector<const Resident*> largest;
  for (const Field& field : layout.fields) {
    if (field.offset < covered || field.size == 0 || field.offset + field.size > layout.size) continue;
    if (field.offset > covered) joined.slots.push_back(unnamedSlot(covered, field.offset - covered, gap));
    Slot slot{field.offset, field.size};
    for (const Resident& resident : field.residents)
      for (Placement& placement : place(resident, frame, model, definition, calls)) {
        slot.occupants.push_back(placement.occupant);
        placement.slot = joined.slots.size();
        placements.push_back(std::move(placement));
      }
    if (field.residents.size() > 1)
      llvm::stable_sort(slot.occupants, [](const Occupant& a, const Occupant& b) {
        return std::tie(b.size, a.location, a.name) < std::tie(a.size, b.location, b.name);
      });
    largest.resize(joined.slots.size());
    const auto first =
        llvm::max_element(field.residents, [](const Resident& a, const Resident& b) { return a.size < b.size; });
    largest.push_back(first == field.residents.end() ? nullptr : &*first);
    joined.slots.push_back(slot.occupants.empty() ? unnamedSlot(field.offset, field.size, Cause::Unexplained)
                                                  : std::move(slot));
    covered = field.offset + field.size;
  }
  if (covered < layout.size) joined.slots.push_back(unnamedSlot(covered, layout.size - covered, gap));

  largest.resize(joined.slots.size());
  explainUnshared(joined.slots, largest, model);
  fillStates(frame, placements, joined);
  numberStates(layout, frame, model, joined.states);
  return placements;
}

void fillUnknownLayout(Layout& layout, const Estimate& estimate, const SourceFrame& frame, Frame& joined) {
  layout.fields = layoutOf(estimate, frame).fields;
  if (layout.align == 0) layout.align = estimate.align;
  if (layout.size == estimate.size) {
    joined.notes.emplace_back(Code::SlotsFromSource);
  } else {
    layout.fields.resize(2);  // Every compiler starts with the two pointers and the promise.
    layout.gapsAreUnknown = true;
  }
}

void joinSizeOnly(const Layout& layout, Frame& joined) {
  joined.size = joined.needed = layout.size;
  joined.align = layout.align;
  joined.slots = {unnamedSlot(0, layout.size, Cause::Unexplained)};
}

Layout layoutOf(const Estimate& estimate, const SourceFrame& frame) {
  Layout layout{.size = estimate.size, .align = estimate.align};
  for (const Estimate::Slot& slot : estimate.slots) {
    Field field{slot.offset, slot.size};
    for (const unsigned object : slot.objects)
      field.residents.push_back({.kind = Kind::Named,
                                 .name = frame.objects[object].name,
                                 .size = frame.objects[object].size,
                                 .object = object});
    if (slot.objects.empty())
      field.residents.push_back(
          {.kind = slot.isPromise ? Kind::Promise : Kind::Header, .name = "header", .size = slot.size});
    layout.fields.push_back(std::move(field));
  }
  return layout;
}

}  // namespace corosize
