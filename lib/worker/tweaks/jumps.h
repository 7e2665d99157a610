// Carries `break`, `continue`, `goto` and `co_return` out of a lambda or a coroutine.
//
//   if (done) break;        bool should_break = false;
//                      =>   [&] { if (done) { should_break = true; return; } }();
//                           if (should_break) break;
#pragma once

#include "worker/tweaks/wrapper.h"

namespace corosize {

/// Whether nothing in the coroutine runs after the range, but destructors.
bool endsTheBody(const Range& range, const Subject& subject);

/// The type that the coroutine's co_return takes, as its declaration spells it.
struct ResultType {
  clang::QualType type;
  std::string spelling;
};
std::optional<ResultType> resultTypeOf(const Subject& subject);

/// Where the coroutine's return type is written.
clang::TypeLoc returnTypeOf(const Subject& subject);

/// Each jump sets a variable and does `leave`, and is made again after the call.
llvm::Error carryJumps(const Range& range, llvm::StringRef leave, const Subject& subject, Wrapper& wrapper);

/// For a plain lambda that has no other result, which can often say the same more briefly.
llvm::Error returnJumps(const Range& range, const Subject& subject, Wrapper& wrapper);

/// The operand of a co_return, with std::move if that is what co_return does to it.
std::optional<std::string> movedOperand(const clang::CoreturnStmt& exit, const Subject& subject);

}  // namespace corosize
