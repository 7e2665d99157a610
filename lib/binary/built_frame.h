// A frame that a built file describes, as a coroutine of a report.
#pragma once

#include "binary/built.h"
#include "binary/demangle.h"
#include "binary/frame_types.h"

namespace corosize {

/// The real path of a source that debug information names. If a prefix map or another checkout has left it pointing
/// nowhere, the longest end of it that exists under the root.
std::string locateSource(const std::string& path, const BuiltContext& context);

Coroutine coroutineOf(const FrameType& frame, llvm::StringRef architecture, const BuiltContext& context);

}  // namespace corosize
