// The rules of `corosize check`. docs/rules.md has a section for each.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>

namespace corosize {

struct Rule {
  llvm::StringLiteral id;
  llvm::StringLiteral summary;
  llvm::StringLiteral description;
  llvm::StringLiteral remedy;
};

inline constexpr Rule kLargeFrame{
    "large-frame", "A coroutine frame is over its budget",
    "A coroutine's frame is allocated whole on each call and held until the coroutine ends. Large frames leave the "
    "allocator's fast paths, and their size is multiplied by the number of tasks in flight.",
    "Run `corosize explain` on the coroutine to see what is in the frame, and `corosize fix` to apply the fixes that "
    "have been verified."};
inline constexpr Rule kLargeChain{
    "large-chain", "The frames under one call are over their budget",
    "A coroutine keeps its frame while it awaits others, so one task holds the sum of the frames on its deepest path.",
    "Shrink the largest frame on the path, or await tasks one after another and not together."};
inline constexpr Rule kOverAligned{
    "over-aligned", "A frame needs more alignment than its allocation gives",
    "The frame holds an over-aligned object, but is allocated by an operator new that is told no alignment. The object "
    "can be misaligned, which is undefined behaviour.",
    "Put the object on the heap, or compile with Clang's -fcoro-aligned-allocation."};
inline constexpr Rule kStarvingLoop{
    "starving-loop", "A loop can run for ever without suspending",
    "Scheduling is cooperative. A loop that goes round without suspending holds its thread, and the tasks that wait "
    "for that thread do not run.",
    "Await something that yields on each way round the loop, such as corosize::consume_budget()."};
inline constexpr Rule kUnconstrained{
    "unconstrained", "A task runs without a cooperative budget",
    "Inside corosize::unconstrained, operations that are ready never yield, so a busy task holds its worker.",
    "Remove the call, or await corosize::yield_now() from time to time inside the task."};
inline constexpr Rule kUnboundedChannel{
    "unbounded-channel", "A channel has no capacity",
    "Senders on an unbounded channel never wait, so its memory grows for as long as they outrun the receiver.",
    "Use corosize::bounded_channel."};

inline constexpr std::array kRules{kLargeFrame,   kLargeChain,    kOverAligned,
                                   kStarvingLoop, kUnconstrained, kUnboundedChannel};

/// "corosize-large-frame", as diagnostics and NOLINT comments spell it.
inline std::string checkName(llvm::StringRef rule) { return "corosize-" + rule.str(); }

}  // namespace corosize
