// over-aligned: does the frame need more alignment than its allocation function promises?
//
//   Task f() { alignas(64) char line[64]; co_await read(line); }   // plain operator new promises 16
#include "check/rule.h"
#include "support/error.h"

namespace corosize {
namespace {

std::string adviceFor(const Coroutine& coroutine) {
  const char* remedy = coroutine.toolchain.compiler.starts_with("gcc") ? "; GCC has no flag that aligns a frame"
                       : coroutine.ownAllocator
                           ? ", or give the promise's operator new a std::align_val_t parameter, which Clang passes "
                             "with -fcoro-aligned-allocation"
                           : ", or compile with Clang's -fcoro-aligned-allocation";
  return text("advice: put the object on the heap{0}", remedy);
}

std::optional<Finding> judge(const Case& subject) {
  const Coroutine& coroutine = subject.coroutine;
  if (!coroutine.allocates) return std::nullopt;
  // GCC leaves a variable's alignas out of the frame's type, so the objects count as well.
  const Bytes promised = coroutine.allocatorAlign == 0 ? kNoBudget : coroutine.allocatorAlign;
  Bytes needed = coroutine.align;
  std::vector<Note> notes;
  for (const Slot& slot : coroutine.slots)
    for (const Occupant& occupant : slot.occupants) {
      const bool isMisplaced = coroutine.toolchain.compiler.starts_with("gcc") && !coroutine.approximate &&
                               occupant.align > coroutine.align && slot.offset % occupant.align != 0;
      if (occupant.align <= promised && !isMisplaced) continue;
      needed = std::max(needed, occupant.align);
      notes.push_back({occupant.location, text("{0} is aligned to {1} B", quotedName(occupant.name), occupant.align)});
    }
  if (needed <= promised && notes.empty()) return std::nullopt;
  Finding finding =
      findingFor(coroutine, text("the frame of {0} needs an alignment of {1}, but {2}", quotedName(coroutine.name),
                                 describeSize(needed, coroutine),
                                 needed > promised ? text("its allocation function promises only {0} B", promised)
                                                   : "the compiler has placed an object at a misaligned offset"));
  finding.notes = std::move(notes);
  finding.notes.push_back({{}, adviceFor(coroutine)});
  return finding;
}

}  // namespace

extern const Rule kOverAligned{
    {"over-aligned", "A frame needs more alignment than its allocation gives",
     "The frame holds an over-aligned object, but is allocated by an operator new that is told no alignment. The "
     "object "
     "can be misaligned, which is undefined behaviour.",
     "Put the object on the heap, or compile with Clang's -fcoro-aligned-allocation.", /*isCritical=*/true},
    judge};

}  // namespace corosize
