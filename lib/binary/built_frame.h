// A frame that a built file describes, as a coroutine of a report.
#pragma once

#include "binary/built.h"
#include "binary/frame_types.h"

namespace corosize {

Coroutine coroutineOf(const FrameType& frame, llvm::StringRef architecture, const BuiltContext& context);

/// As near as a symbol allows to what the source would be named: "ns::serve(Socket)", "main::(lambda)(int)".
std::string nameOfSymbol(const std::string& symbol);

}  // namespace corosize
