// What does a chain leave out, and what else should be said of it?
#pragma once

#include "chain/graph.h"

namespace corosize {

/// How many unknown callees, members of a cycle, files and notes a chain names.
constexpr std::size_t kMaxNamed = 8;

/// Sets all of the node's chain but its figures, and what it borrows and whether it waits, from its callees.
void findBound(AwaitGraph::Node& node);

/// A node's chain as a root's, where no caller accounts for the tasks that are passed in.
Chain chainOf(const AwaitGraph::Node& node);

/// What that chain leaves out, beyond the few that it names, up to `most`.
std::vector<Reason> unknownsOf(const AwaitGraph::Node& root, std::size_t most);

}  // namespace corosize
