// What the C and C++ standards promise about their libraries, where the code itself is too involved to read.
#pragma once

#include <optional>

#include "source/effects.h"

namespace corosize {

/// The effects of a library function or a trivial special member; nothing for any other function.
std::optional<Effects> libraryEffects(const Invocation& call, EffectTable& table);

}  // namespace corosize
