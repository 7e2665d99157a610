// What the C and C++ standards promise about their libraries, where the code itself is too involved to read.
#pragma once

#include <optional>

#include "source/effects.h"

namespace corosize {

/// For a class that owns all that it points to (a string, a container, a stream), the types that it stores.
std::optional<llvm::SmallVector<clang::QualType, 4>> ownedElements(const clang::CXXRecordDecl& record);

/// The effects of a library function or a trivial special member; nothing for any other function.
std::optional<Effects> libraryEffects(const Invocation& call, EffectTable& table);

/// Whether destroying a value of this type does nothing but free memory.
bool destructorOnlyFrees(clang::QualType type);

}  // namespace corosize
