// Which line is to blame for a figure that has grown past its baseline?
#pragma once

#include "check/baseline.h"

namespace corosize {

// Each moves the finding to that line: a pull request shows only findings on the lines that it changes.
void blameObject(const BaselineEntry& entry, const Coroutine& coroutine, Finding& finding);
void blameAllocation(const BaselineEntry& entry, const AwaitGraph::Node& node, Finding& finding);

bool frameGrew(const BaselineEntry& entry, const Coroutine& coroutine, const Limits& limits);

/// For BaselineEntry::uncounted.
std::vector<std::string> uncountedOf(const AwaitGraph::Node& node);

/// A place that the chain cannot count, if it has more of those than it had: growth may hide there.
std::optional<Reason> newlyUncounted(const BaselineEntry& entry, const AwaitGraph::Node& node);

/// Adds a finding for each tracked figure that grew, unless the budget's rule has one already. A chain that grew only
/// with a frame or a callee that is reported is not. `entries` has one for each coroutine, or null.
void ratchet(const AwaitGraph& graph, llvm::ArrayRef<const BaselineEntry*> entries, const Policy& policy, Wording word,
             Verdicts& verdicts);

}  // namespace corosize
