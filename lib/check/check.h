// From a report to findings. Each rule has a file of its own.
#pragma once

#include "chain/graph.h"
#include "check/policy.h"
#include "model/rules.h"

namespace corosize {

/// The findings of each coroutine, in the order of Report::coroutines.
using Verdicts = std::vector<std::vector<Finding>>;

Verdicts check(const Report& report, const Policy& policy);

/// One list in source order. Findings about size take on their coroutines' fixes, refusals and advice, and a hazard
/// that several instantiations share is listed once.
std::vector<Finding> collectFindings(const Report& report, Verdicts verdicts);

std::optional<Finding> checkLargeFrame(const Coroutine& coroutine, const Limits& limits);
std::optional<Finding> checkLargeChain(const AwaitGraph::Node& node, const Limits& limits);
std::optional<Finding> checkOverAligned(const Coroutine& coroutine);
std::vector<Finding> checkHazards(const Coroutine& coroutine, const Limits& limits);

/// A finding at the coroutine's definition.
Finding findingFor(const Coroutine& coroutine, llvm::StringRef rule, std::string message);

/// Its name, shortened and quoted for a message.
std::string quotedName(llvm::StringRef name);

/// "4128 B (clang 22.1.8 -O2 x86_64)", which also says so if the figure is approximate.
std::string describeSize(Bytes size, const Coroutine& coroutine, bool approximate = false);

}  // namespace corosize
