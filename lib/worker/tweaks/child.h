// Writes statements that suspend as a coroutine of their own, which is awaited in their place.
#pragma once

#include "worker/tweaks/enclosure.h"

namespace corosize {

/// Whether an earlier split wrote this coroutine.
bool isChild(const clang::FunctionDecl* function);

/// Whether the range always ends in a co_return, whose value the child can give as its own.
bool passesResult(const Range& range, const Subject& subject);

/// A named function if the code is long and can have one, and a lambda. Neither can be elided.
llvm::Expected<Variants> writeChild(const Subject& subject, Enclosure enclosure);

}  // namespace corosize
