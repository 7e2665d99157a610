// Which allocator holds the frames that lie in no heap of glibc's, and what does it do to a block that is freed?
#pragma once

#include "inspect/module.h"

namespace corosize {

enum class Allocator { Glibc, Jemalloc, Tcmalloc, Mimalloc, Seastar };

struct Replacement {
  Allocator allocator = Allocator::Glibc;
  Bytes wipesUpTo = 0;  ///< It overwrites the first word of each block up to this size as it takes it back.
};

/// None unless the module defines malloc, and is known. That it holds an allocator's code does not show that it is
/// used.
std::optional<Replacement> replacementIn(const Module& module, const Memory& memory);

}  // namespace corosize
