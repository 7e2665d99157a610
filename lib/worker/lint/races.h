// Which code can change a container between a coroutine's suspension and its next step?
#pragma once

#include "worker/lint/source_rule.h"
#include "worker/uses/mentions.h"

namespace corosize {

/// The first change by which the coroutine of `spot` can lose one of `holds`, or null.
const Change* raceWith(llvm::ArrayRef<Hold> holds, const Spot& spot);

/// Whether the local is a copy of something that the changing function also writes, such as a revision.
bool isStampOf(const clang::VarDecl& local, const Change& change, const Spot& spot);

}  // namespace corosize
