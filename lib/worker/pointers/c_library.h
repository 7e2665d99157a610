// The C and POSIX functions that are done with their pointers when they return.
#pragma once

#include "worker/pointers/effects.h"

namespace corosize {

/// Nothing unless the callee is one of them by its name, its linkage and its signature.
std::optional<Effects> cLibraryEffects(const Invocation& call, EffectTable& table);

/// Whether it is one of them, whatever its arguments.
bool isKnownCFunction(const clang::FunctionDecl& callee);

}  // namespace corosize
