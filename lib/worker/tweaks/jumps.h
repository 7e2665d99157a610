// Carries `break`, `continue`, `goto` and `co_return` out of a lambda or a coroutine.
//
//   if (done) break;        bool should_break = false;
//                      =>   [&] { if (done) { should_break = true; return; } }();
//                           if (should_break) break;
//
// A jump is made again just as it was written, so a co_return calls the same function with the same value.
#pragma once

#include "worker/tweaks/wrapper.h"

namespace corosize {

/// Whether nothing in the coroutine runs after the range, but destructors.
bool endsTheBody(const Range& range, const Subject& subject);

/// Whether the range ends in its only jump, a co_return that can take its value from a lambda:
/// `co_return [&] { ...; return value; }();`
bool returnsOperand(const Range& range, const Subject& subject);

/// Whether the value of a co_return, if it has one, is the same whenever it is worked out.
bool hasConstantOperand(const clang::CoreturnStmt& exit);

/// Each jump sets a variable and does `leave`, and is made again after the call. The numbers that a co_return needs
/// are added to the enclosure's carried variables.
llvm::Error carryJumps(Enclosure& enclosure, llvm::StringRef leave, const Subject& subject, Wrapper& wrapper);

/// For a plain lambda that has no other result, which can often say the same more briefly.
llvm::Error returnJumps(Enclosure& enclosure, const Subject& subject, Wrapper& wrapper);

}  // namespace corosize
