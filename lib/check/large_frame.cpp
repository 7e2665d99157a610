// large-frame: is the frame over its budget, and what holds the bytes?

#include "check/rule.h"
#include "model/size_class.h"
#include "model/spelling.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxOccupants = 3;

/// The first suspension in the body that needs the occupant or, failing that, merely holds it.
std::optional<Note> keeperOf(const Occupant& occupant, const Coroutine& coroutine) {
  for (const bool needed : {true, false})
    for (const unsigned index : needed ? occupant.needed : occupant.held) {
      const State& state = coroutine.states[index];
      if (state.kind == StateKind::Initial || state.kind == StateKind::Final) continue;
      return Note{{coroutine.location.file, state.line, state.column},
                  text(needed ? "{0} is needed across this suspension"
                              : "{0} is kept across this suspension, though nothing here needs it",
                       quotedName(occupant.name))};
    }
  return std::nullopt;
}

void describeOccupant(const Occupant& occupant, const Coroutine& coroutine, Wording word, std::vector<Note>& notes) {
  notes.push_back(
      {occupant.location.line ? occupant.location : coroutine.location,
       text("{0}{1} takes {2} B: {3} [{4}]", quotedName(occupant.name),
            occupant.type.empty() ? "" : " (" + abridge(occupant.type, 60) + ")", occupant.size,
            occupant.detail.empty() ? spell(occupant.cause).str() : word(occupant.detail), spell(occupant.cause))});
  if (!occupant.members.empty()) {
    const Member& member = *llvm::max_element(occupant.members, [](auto& a, auto& b) { return a.size < b.size; });
    notes.push_back({member.location, text("{0} B of it are `{1}`{2}", member.size, member.path,
                                           member.sizedBy.empty() ? "" : ", sized by " + member.sizedBy)});
  }
  if (occupant.cause == Cause::Inlined && occupant.call)
    notes.push_back({*occupant.call, "this call is inlined, and brings it into the frame"});
  else if (occupant.cause != Cause::Awaiter && occupant.cause != Cause::ChildFrame)  // Those are the suspension.
    if (std::optional<Note> keeper = keeperOf(occupant, coroutine)) notes.push_back(std::move(*keeper));
}

std::optional<Finding> judge(const Case& subject) {
  const auto& [coroutine, node, limits, word] = subject;
  if (coroutine.size <= limits.maxFrame) return std::nullopt;
  Finding finding =
      findingFor(coroutine, text("the frame of {0} is {1}, over the budget of {2} B", quotedName(coroutine.name),
                                 describeSize(coroutine.size, coroutine), limits.maxFrame));
  const std::vector<const Occupant*> occupants = largestOccupants(coroutine);
  std::size_t shown = 0;
  Bytes explained = 0;
  for (const Occupant* occupant : llvm::ArrayRef(occupants).take_front(kMaxOccupants)) {
    if (shown > 0 && occupant->size < coroutine.size / 10) break;
    describeOccupant(*occupant, coroutine, word, finding.notes);
    explained += occupant->size;
    ++shown;
  }
  if (shown < occupants.size() && explained < coroutine.size / 2)
    finding.notes.push_back(
        {{},
         text("the other {0} B are {1} and overhead; `corosize explain {2}:{3}` lists them", coroutine.size - explained,
              counted(occupants.size() - shown, "smaller object"), coroutine.location.file, coroutine.location.line)});
  if (const Reason remark = sizeClassRemark(coroutine); !remark.empty()) finding.notes.push_back({{}, word(remark)});
  for (const Reason& note : coroutine.notes) finding.notes.push_back({{}, word(note)});
  return finding;
}

}  // namespace

extern const Rule kLargeFrame{
    {"large-frame", "A coroutine frame is over its budget",
     "A coroutine's frame is allocated whole on each call and held until the coroutine ends. Large frames leave the "
     "allocator's fast paths, and their size is multiplied by the number of tasks in flight.",
     "Run `corosize explain` on the coroutine to see what is in the frame, and `corosize fix` to apply the fixes that "
     "have been verified."},
    judge};

}  // namespace corosize
