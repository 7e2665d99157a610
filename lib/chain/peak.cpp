#include "chain/peak.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Support/MathExtras.h>

#include <map>

#include "support/error.h"
#include "support/names.h"

template <>
struct llvm::GraphTraits<corosize::AwaitGraph::Node*> {
  using NodeRef = corosize::AwaitGraph::Node*;
  using ChildIteratorType = std::vector<NodeRef>::iterator;
  static NodeRef getEntryNode(NodeRef node) { return node; }
  static ChildIteratorType child_begin(NodeRef node) { return node->successors.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->successors.end(); }
};

namespace corosize {
namespace {

using Node = AwaitGraph::Node;
using llvm::SaturatingAdd;

/// How many unknown callees, and how many members of a cycle, a chain names.
constexpr std::size_t kMaxNamed = 8;
/// An elided frame behind more plain functions than this is counted twice, which keeps the chain an upper bound.
constexpr unsigned kMaxForwarders = 16;

Bytes ownBytes(const Node& node) { return node.coroutine && node.coroutine->allocates ? node.coroutine->size : 0; }

/// The frame that a call to `callee` makes first: its own, or that of the one task which a plain function hands on.
Bytes firstFrame(const Node* callee) {
  for (unsigned depth = 0; callee && !callee->coroutine && depth < kMaxForwarders; ++depth) {
    const bool one = callee->callees.size() == 1 && callee->calls->sites.front().kind == CallKind::Allocated;
    callee = one ? costliest(callee->callees.front()) : nullptr;
  }
  return callee ? ownBytes(*callee) : 0;
}

/// The most that calls can add up to, when arms of one branch exclude each other.
class ArmSum {
 public:
  explicit ArmSum(const Calls& calls) : calls_(calls) {}

  void add(unsigned site, std::uint64_t amount) {
    std::uint64_t& sum = sums_[calls_.sites[site].arm];
    sum = SaturatingAdd(sum, amount);
  }

  std::uint64_t total() {
    while (!sums_.empty() && sums_.rbegin()->first != 0) {
      const auto last = sums_.extract(std::prev(sums_.end()));
      const Arm& arm = calls_.arms[last.key()];
      auto& [winner, before] = best_[{arm.parent, arm.branch}];
      if (last.mapped() <= before) continue;
      sums_[arm.parent] = SaturatingAdd(sums_[arm.parent], last.mapped() - before);
      std::tie(winner, before) = std::tie(last.key(), last.mapped());
    }
    return sums_[0];
  }

  /// Whether `total` took the arms that lead to this call.
  bool counts(unsigned site) {
    for (unsigned arm = calls_.sites[site].arm; arm != 0; arm = calls_.arms[arm].parent)
      if (best_[{calls_.arms[arm].parent, calls_.arms[arm].branch}].first != arm) return false;
    return true;
  }

 private:
  const Calls& calls_;
  std::map<unsigned, std::uint64_t> sums_;
  /// The costliest arm and its sum, by parent and branch.
  std::map<std::pair<unsigned, unsigned>, std::pair<unsigned, std::uint64_t>> best_;
};

void noteUnknown(Chain& chain, const Reason& what) {
  chain.bound = std::max(chain.bound, Bound::AtLeast);
  if (chain.unknown.size() < kMaxNamed && !llvm::is_contained(chain.unknown, what)) chain.unknown.push_back(what);
}

struct Weight {
  Chain chain;
  bool awaitsCallersTask = false;
  std::vector<unsigned> worst;
  std::vector<Bytes> shares;
  std::vector<std::uint64_t> allocations;
};

void inheritBound(const Call& call, const Node* callee, Weight& weight) {
  Chain& chain = weight.chain;
  if (call.many) noteUnknown(chain, because(reason(Code::Callee, call.name), Code::KeptInLoop));
  if (call.kind == CallKind::PassedIn) {
    weight.awaitsCallersTask = true;
  } else if (!callee) {
    noteUnknown(chain, because(reason(Code::Callee, call.name),
                               call.kind == CallKind::Unknown ? call.reason : Code::NotDefined));
  } else {
    for (const Reason& unknown : callee->chain.unknown) noteUnknown(chain, unknown);
    if (callee->awaitsCallersTask && !call.lends) weight.awaitsCallersTask = true;
    if (callee->chain.bound == Bound::Recursive && chain.bound != Bound::Recursive)
      std::tie(chain.cycle, chain.bytesPerLevel) = std::tie(callee->chain.cycle, callee->chain.bytesPerLevel);
    chain.bound = std::max(chain.bound, callee->chain.bound);
    chain.approximate = chain.approximate || callee->chain.approximate;
  }
}

Weight weigh(const Node& node) {
  const Calls& calls = *node.calls;
  Weight weight{{.approximate = node.coroutine && node.coroutine->approximate}};
  std::vector<Bytes> running(calls.sites.size());
  std::vector<Bytes> idle(calls.sites.size());
  weight.allocations.resize(calls.sites.size());
  ArmSum allocations(calls);
  for (const auto [index, call] : llvm::enumerate(calls.sites)) {
    const Node* callee = costliest(node.callees[index]);
    if (call.kind == CallKind::Detached) {
      // It is part of a moment only if it waits in a variable before it is given away.
      if (callee) running[index] = idle[index] = ownBytes(*callee);
      continue;
    }
    if (callee == &node) continue;
    inheritBound(call, callee, weight);
    if (!callee) continue;
    const Bytes inside = call.kind == CallKind::Elided ? std::min(firstFrame(callee), callee->chain.peakBytes) : 0;
    running[index] = callee->chain.peakBytes - inside;
    idle[index] = callee->coroutine && callee->coroutine->lazy ? std::min(running[index], ownBytes(*callee) - inside)
                                                               : running[index];
    std::uint64_t most = 0;
    for (const Node* candidate : node.callees[index]) most = std::max(most, candidate->chain.allocations);
    weight.allocations[index] = most - (inside != 0);
    allocations.add(index, weight.allocations[index]);
  }
  for (const Node* callee : node.outside)
    if (callee->starts) noteUnknown(weight.chain, because(reason(Code::Callee, *callee->name), Code::StartsCoroutine));

  Bytes peak = 0;
  for (const Moment& moment : calls.moments) {
    ArmSum sum(calls);
    for (const unsigned site : moment.running) sum.add(site, running[site]);
    for (const unsigned site : moment.idle) sum.add(site, idle[site]);
    const Bytes bytes = sum.total();
    if (bytes <= peak) continue;
    peak = bytes;
    weight.worst.clear();
    weight.shares.clear();
    for (const auto& [sites, amounts] : {std::tie(moment.running, running), std::tie(moment.idle, idle)})
      for (const unsigned site : sites) {
        if (!sum.counts(site)) continue;
        weight.worst.push_back(site);
        weight.shares.push_back(amounts[site]);
      }
  }
  weight.chain.peakBytes = SaturatingAdd(peak, ownBytes(node));
  weight.chain.allocations = SaturatingAdd<std::uint64_t>(allocations.total(), ownBytes(node) != 0);
  for (auto [index, count] : llvm::enumerate(weight.allocations))
    if (!allocations.counts(index)) count = 0;
  return weight;
}

void adopt(Node& node, Weight weight) {
  node.chain = std::move(weight.chain);
  node.awaitsCallersTask = weight.awaitsCallersTask;
  node.worst = std::move(weight.worst);
  node.shares = std::move(weight.shares);
  node.allocations = std::move(weight.allocations);
}

/// The shortest cycle through `start`, within its component.
Chain cycleThrough(Node* start, const llvm::DenseSet<const Node*>& component) {
  llvm::DenseMap<const Node*, const Node*> caller;
  std::vector<const Node*> queue{start};
  for (std::size_t next = 0; !caller.contains(start); ++next)
    for (const Node* callee : queue[next]->successors)
      if (component.contains(callee) && caller.try_emplace(callee, queue[next]).second) queue.push_back(callee);

  Chain chain;
  const Node* callee = start;
  do {
    const Node* from = caller[callee];
    const bool allocated = llvm::any_of(llvm::zip(from->calls->sites, from->callees), [&](const auto& site) {
      return std::get<0>(site).kind == CallKind::Allocated && llvm::is_contained(std::get<1>(site), callee);
    });
    if (allocated) chain.bytesPerLevel = SaturatingAdd(chain.bytesPerLevel, ownBytes(*callee));
    chain.cycle.push_back(*from->name);
    callee = from;
  } while (callee != start);
  std::reverse(chain.cycle.begin(), chain.cycle.end());
  chain.cycle.resize(std::min(chain.cycle.size(), kMaxNamed));
  return chain;
}

/// The peak of a recursion is that of its first level: the coroutine, and the next one round the cycle.
void weighRecursion(std::vector<Node*> members) {
  llvm::sort(members);
  const Chain shared = cycleThrough(members.front(), {members.begin(), members.end()});
  for (int round = 0; round < 2; ++round) {
    std::vector<Weight> weights;
    weights.reserve(members.size());
    for (const Node* node : members) weights.push_back(weigh(*node));
    for (auto [node, weight] : llvm::zip(members, weights)) adopt(*node, std::move(weight));
  }
  for (Node* node : members) {
    const Chain cycle = llvm::is_contained(node->successors, node) ? cycleThrough(node, {node}) : shared;
    node->chain.bound = Bound::Recursive;
    node->chain.cycle = cycle.cycle;
    node->chain.bytesPerLevel = cycle.bytesPerLevel;
  }
}

}  // namespace

const Node* costliest(llvm::ArrayRef<Node*> callees) {
  const auto* found =
      llvm::max_element(callees, [](const Node* a, const Node* b) { return a->chain.peakBytes < b->chain.peakBytes; });
  return found == callees.end() ? nullptr : *found;
}

void weighNodes(std::vector<Node>& nodes) {
  Node root;
  for (Node& node : nodes) root.successors.push_back(&node);
  for (auto component = llvm::scc_begin(&root); !component.isAtEnd(); ++component) {
    if (component.hasCycle())
      weighRecursion(*component);
    else if (component->front() != &root)
      adopt(*component->front(), weigh(*component->front()));
  }
}

Chain chainOf(const Node& node) {
  Chain chain = node.chain;
  if (node.awaitsCallersTask) noteUnknown(chain, Code::AwaitsCallersTask);
  return chain;
}

}  // namespace corosize
