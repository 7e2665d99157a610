// How does Clang's profile count the lines of a coroutine?
//
// -fprofile-instr-generate gives a function one counter for its calls, and one for each branch, loop and label, in the
// order of the text. Every other count follows from those: an `else` runs as often as its `if`, less the other arm.
#pragma once

#include "model/report.h"
#include "worker/frontend/naming.h"

namespace corosize {

/// Fills in `counters` and `counted`.
void describeCounters(const clang::FunctionDecl& function, const Naming& naming, Coroutine& coroutine);

}  // namespace corosize
