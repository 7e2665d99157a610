// The Language Server Protocol, on standard input and output.
#pragma once

#include "analyzer/analyzer.h"

namespace corosize {

/// Serves an editor until it leaves. Returns whether it said so first, as the protocol asks.
bool serve(const Request& request, const std::string& baseline);

}  // namespace corosize
