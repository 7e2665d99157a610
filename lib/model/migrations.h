// What an earlier release left out of a report, and today's reader needs. Every such step is in migrations.cpp.
#pragma once

#include "model/report.h"

namespace corosize {

/// For a note of 2bf7c75, which has only its sentence. What is decided by the code is which notes a table repeats.
Code codeOfOldNote(llvm::StringRef sentence);

/// Leaves a report of today's as it is.
void migrate(Report& report);

}  // namespace corosize
