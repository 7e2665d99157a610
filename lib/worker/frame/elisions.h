// Gives each call the optimiser's verdict: is its frame elided, and if not, what stood in the way?
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "model/calls.h"
#include "model/layout.h"

namespace corosize {

/// The call of this kind that `elision` is about, or null. Its place may be unknown, or shared by the calls of a macro.
const Call* callOf(const Elision& elision, const Calls& calls, CallKind kind);

/// Without `isComplete`, the optimiser has told only what it did elide, or nothing.
void applyElisions(llvm::ArrayRef<Elision> elisions, bool isComplete, Calls& calls);

}  // namespace corosize
