// Does awaiting these statements as a child do what running them did?
//
// A child is another coroutine, with another handle and another promise. Whether anything can tell is a property of
// the task type and of what is awaited, which the `library` table must state. What depends on the code is checked here.
#pragma once

#include "worker/tweaks/block.h"

namespace corosize {

/// Why no part of this coroutine can become a child; empty if some may.
Reason whyNeverSplit(const Subject& subject);

/// The error says why it would surely be wrong. What the table lacks is one doubt, and comes last.
llvm::Expected<Doubts> proveAwaiting(const Subject& subject, const Range& range);

}  // namespace corosize
