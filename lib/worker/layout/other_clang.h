// Frames as another version of Clang lays them out.
//
// Its remark gives each size rounded up to the alignment. The code that it prints just before and after the split
// shows which constant took the place of llvm.coro.size, and the names in its final code give the offsets.
#pragma once

#include "model/layout.h"
#include "project/external.h"

namespace corosize {

/// `ours` lends its description of each value that the other Clang keeps too. A coroutine that it compiles,
/// and whose size cannot be read, has a size of 0.
llvm::Expected<Layouts> askOtherClang(const Build& build, const Layouts& ours);

/// Sizes, places and elisions from what that run prints. Unless it `trustsRemarks`, a size that the code does not show
/// is marked as rounded.
Layouts parseClangOutput(llvm::StringRef printed, bool trustsRemarks = true);

}  // namespace corosize
