// large-chain: do the frames that one call keeps alive add up to more than the budget, and which are they?
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <llvm/ADT/SmallVectorExtras.h>

#include "check/rule.h"
#include "support/error.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxPathNotes = 8;

/// Follows the heaviest of the calls that are alive at the peak.
void describePath(const AwaitGraph::Node& root, std::vector<Note>& notes) {
  std::set<const AwaitGraph::Node*> seen;
  for (const AwaitGraph::Node* node = &root; seen.insert(node).second && seen.size() <= kMaxPathNotes;) {
    if (node->worst.empty()) return;
    const unsigned heaviest = node->worst[llvm::max_element(node->shares) - node->shares.begin()];
    const Call* call = &node->calls->sites[heaviest];
    const AwaitGraph::Node* next = node->weighed[heaviest];
    if (!next) return;
    std::string message = quotedName(*next->name);
    if (!next->coroutine)
      message += " hands on a task";
    else
      message += text(call->kind == CallKind::Elided ? " has its frame of {0}{1} B inside its caller's"
                                                     : " adds a frame of {0}{1} B",
                      next->coroutine->approximate ? "about " : "", next->coroutine->size);
    if (node->worst.size() > 1) message += text(", as one of {0} tasks that are alive together", node->worst.size());
    notes.push_back({call->location, std::move(message)});
    node = next;
  }
}

std::optional<Finding> judge(const Case& subject) {
  const auto& [coroutine, node, limits, word] = subject;
  const Chain& chain = coroutine.chain;
  if (chain.peakBytes <= limits.maxChain) return std::nullopt;
  const bool approximate = coroutine.approximate || chain.approximate;
  Finding finding =
      findingFor(coroutine, text("the frames under one call of {0} take {1}{2}, over the budget of {3} B",
                                 quotedName(coroutine.name), chain.bound == Bound::Complete ? "" : "at least ",
                                 describeSize(chain.peakBytes, coroutine, approximate), limits.maxChain));
  finding.approximate = approximate;
  finding.notes.push_back({{}, text("its own frame is {0} B", coroutine.size)});
  describePath(node, finding.notes);
  if (chain.bound == Bound::Recursive)
    finding.notes.push_back({{}, text("each level of recursion adds {0} B", chain.bytesPerLevel)});
  if (!chain.unknown.empty())
    finding.notes.push_back({{}, "not counted: " + llvm::join(llvm::map_to_vector(chain.unknown, word), "; ")});
  return finding;
}

}  // namespace

extern const Rule kLargeChain{
    {"large-chain", "The frames under one call are over their budget",
     "A coroutine keeps its frame while it awaits others, so one task holds the sum of the frames on its deepest path.",
     "Shrink the largest frame on the path, or await tasks one after another and not together."},
    judge};

}  // namespace corosize
