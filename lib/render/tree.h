// A coroutine's chain as a tree of calls.
#pragma once

#include "render/style.h"

namespace corosize {

/// Also the verdict on each call of it by a plain function. "" if there is neither.
std::string printChain(const Report& report, const Coroutine& coroutine, const Style& style);

}  // namespace corosize
