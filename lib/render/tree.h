// A coroutine's chain in words.
#pragma once

#include "chain/path.h"
#include "render/style.h"

namespace corosize {

/// Its worst path, or with `every` all its calls, and the plain functions that call it.
std::string printChain(const Report& report, const Coroutine& coroutine, const Style& style, bool every);

/// "allocated: the callee is not inlined here"
std::string describeLink(const AwaitGraph::Node& caller, const Link& link);

/// " :12", " via get :12, :14, 2 at once" or " :12 and 3 more".
std::string whereText(const Link& link);

/// One of Chain::unknown, with its name shortened.
std::string describeUnknown(Reason unknown);

/// "a() -> b() -> a(), 96 B per level", or "".
std::string describeRecursion(const Chain& chain);

}  // namespace corosize
