// A coroutine's chain as a tree of calls.
#pragma once

#include "render/style.h"

namespace corosize {

/// Also the verdict on each call of it by a plain function. "" if there is neither. Unless `every`, lists are cut.
std::string printChain(const Report& report, const Coroutine& coroutine, const Style& style, bool every);

}  // namespace corosize
