// The entries for the C++ standard library: containers, strings and streams, whose bodies are compiled elsewhere or
// blur what they own with what they point to. Everything else in it is followed like any other code.
#pragma once

#include "worker/pointers/effects.h"

namespace corosize {

/// Nothing for a function that has no entry. The result holds for every call of the function.
std::optional<Effects> libraryEffects(const Invocation& call, EffectTable& table);

/// Whether it is a member of a container or a text function, and works only on data.
bool runsOnlyLibraryCode(const Invocation& call);

/// `stream << std::hex`. Another function could keep the stream.
bool appliesStandardManipulator(const Invocation& call);

}  // namespace corosize
