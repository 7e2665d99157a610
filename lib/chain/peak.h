// Adds frames up along the await graph.
//
//   co_await a(); co_await b();              // one after another: the larger
//   Task x = a(), y = b(); co_await x; ...   // alive together: a's whole chain, and b's own frame
//   if (c) co_await a(); else co_await b();  // allocations: those of the costlier arm
#pragma once

#include "chain/graph.h"

namespace corosize {

/// Fills in each node's chain, callees first.
void weighNodes(std::deque<AwaitGraph::Node>& nodes);

/// Of the definitions that a call may reach, the one with the highest peak; null if there is none.
const AwaitGraph::Node* costliest(llvm::ArrayRef<AwaitGraph::Node*> callees);

}  // namespace corosize
