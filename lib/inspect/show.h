// A few frames with the values of their variables, for `inspect --show`. Nothing else prints a program's data.
#pragma once

#include "inspect/links.h"

namespace corosize {

/// `query` is a name, FILE:LINE or the address of a frame. Frames that wait at different lines come first.
llvm::Expected<std::vector<ShownFrame>> showFrames(llvm::StringRef query, Memory& memory, Catalog& catalog,
                                                   const Census& census, llvm::ArrayRef<FrameNumber> parents);

}  // namespace corosize
