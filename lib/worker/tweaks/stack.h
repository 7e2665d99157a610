// Bytes that leave a frame land on the thread's stack. They must be off it again before another coroutine runs there.
//
//   char line[4096];      // With braces, still on the stack during unlock(): once for each waiter that it resumes.
//   format(line);         // In a function that is not inlined, gone by then.
//   unlock();
#pragma once

#include "worker/tweaks/subject.h"

namespace corosize {

/// Whether braces or an inlined lambda may put bytes on the stack for as long as the coroutine runs. Otherwise moved
/// code needs a function that is not inlined.
bool mayShareStack(const Subject& subject);

/// For `code` that does not suspend and becomes a function: adds a doubt unless it is shown to run no coroutine while
/// the objects of `span` are on the stack. `joining` is an object whose declaration moves in.
void requireNoNesting(const Subject& subject, llvm::ArrayRef<const clang::Stmt*> code, Span span,
                      std::optional<unsigned> joining, Doubts& doubts);

/// The same for statements that suspend, of which only the objects that span no suspension can reach the stack. They
/// become a coroutine, or else stay in this one.
void requireNoNestingBetweenAwaits(const Subject& subject, llvm::ArrayRef<const clang::Stmt*> code, Span span,
                                   bool becomesCoroutine, Doubts& doubts);

}  // namespace corosize
