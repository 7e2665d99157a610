// Frames in Clang's optimisation record, which needs no debug information and has only rounded sizes.
#pragma once

#include <llvm/Support/Error.h>

#include "binary/frame_types.h"

namespace corosize {

/// By its name: a.opt.yaml, a.opt.bitstream, or what a linker makes of those.
bool isOptimisationRecord(llvm::StringRef path);

/// Places are as the compiler was given them, so they may be relative.
llvm::Expected<std::vector<FrameType>> parseOptimisationRecord(llvm::StringRef contents);

}  // namespace corosize
