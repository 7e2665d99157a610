// Writes statements that suspend as a coroutine of their own, which is awaited in their place.
#pragma once

#include "worker/tweaks/enclosure.h"

namespace corosize {

/// Whether an earlier split wrote this coroutine.
bool isChild(const clang::FunctionDecl* function);

/// A named function if the code is long and can have one, and a lambda. Neither can be elided.
llvm::Expected<Variants> writeChild(const Subject& subject, const Enclosure& enclosure);

}  // namespace corosize
