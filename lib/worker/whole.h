// What only a plain compile of the whole unit can tell. Our own Clang does it in process, since it is no program.
#pragma once

#include "model/report.h"
#include "project/external.h"

namespace corosize {

/// The report has a symbol and a stack for each function, as if it were a coroutine.
llvm::Expected<Report> measureStacks(const Build& build);

/// Fails if the overlay brings in a warning that the unit's own flags make an error.
llvm::Error checkWarnings(const Build& build);

}  // namespace corosize
