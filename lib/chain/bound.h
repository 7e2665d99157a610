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

/// The places, at any depth, where that chain is known to have frames and cannot count them. A recursion is one. A
/// plain function that only may start a coroutine is none, nor is a virtual call that only may have other overriders.
std::set<Reason> uncountedIn(const AwaitGraph::Node& root);

/// What that chain leaves out, beyond the few that it names, up to `most`.
std::vector<Reason> unknownsOf(const AwaitGraph::Node& root, std::size_t most);

}  // namespace corosize
