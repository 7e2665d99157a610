// Which definitions does each call reach?
#pragma once

#include "chain/graph.h"

namespace corosize {

/// Fills in each node's callees, missing symbols and successors, and appends the copies.
void linkCalls(std::deque<AwaitGraph::Node>& nodes);

}  // namespace corosize
