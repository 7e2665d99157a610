#include "chain/peak.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Support/MathExtras.h>

#include <map>

#include "chain/bound.h"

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

Bytes ownBytes(const Node& node) { return node.coroutine && node.coroutine->allocates ? node.coroutine->size : 0; }

/// What of the callee's chain lies in its caller's frame: its own frame, or that of the one task which a plain function
/// hands on. Any other is counted twice, which keeps the chain an upper bound.
Bytes elidedBytes(const Call& call, const Node& callee) {
  const Node& first = *skipForwarders(call, &callee).callee;
  const bool isElidedDeeper = skipForwarders(Call(), &callee).isElided;
  return call.kind == CallKind::Elided && !isElidedDeeper ? std::min(ownBytes(first), callee.chain.peakBytes) : 0;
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

struct Weight {
  Bytes peakBytes = 0;
  std::uint64_t total = 0;  ///< Of allocations.
  std::vector<unsigned> worst;
  std::vector<Bytes> shares;
  std::size_t running = 0;
  std::vector<const Node*> weighed;
  std::vector<std::uint64_t> allocations;
};

Weight weigh(const Node& node) {
  const Calls& calls = *node.calls;
  Weight weight;
  std::vector<Bytes> running(calls.sites.size());
  std::vector<Bytes> idle(calls.sites.size());
  weight.allocations.resize(calls.sites.size());
  weight.weighed.resize(calls.sites.size());
  ArmSum allocations(calls);
  for (const auto [index, call] : llvm::enumerate(calls.sites)) {
    const auto raise = [&](std::uint64_t& most, std::uint64_t each) {
      most = std::max(most, llvm::SaturatingMultiply(each, call.elements.value_or(1)));
    };
    for (const Node* callee : node.callees[index]) {
      const Bytes before = running[index];
      if (call.kind == CallKind::Detached) {
        // It is part of a moment only if it waits in a variable before it is given away.
        raise(idle[index], ownBytes(*callee));
        running[index] = idle[index];
      } else if (callee != &node) {
        const Bytes inside = elidedBytes(call, *callee);
        const Bytes peak = callee->chain.peakBytes;
        raise(running[index], peak - inside);
        raise(idle[index],
              (callee->coroutine && callee->coroutine->lazy ? std::min(peak, ownBytes(*callee)) : peak) - inside);
        raise(weight.allocations[index], callee->chain.allocations - (inside != 0));
      }
      if (!weight.weighed[index] || running[index] > before) weight.weighed[index] = callee;
    }
    allocations.add(index, weight.allocations[index]);
  }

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
    weight.running = llvm::count_if(moment.running, [&](unsigned site) { return sum.counts(site); });
  }
  weight.peakBytes = SaturatingAdd(peak, ownBytes(node));
  weight.total = SaturatingAdd<std::uint64_t>(allocations.total(), ownBytes(node) != 0);
  for (auto [index, count] : llvm::enumerate(weight.allocations))
    if (!allocations.counts(index)) count = 0;
  return weight;
}

void adopt(Node& node, Weight weight) {
  node.chain.peakBytes = weight.peakBytes;
  node.chain.allocations = weight.total;
  node.worst = std::move(weight.worst);
  node.shares = std::move(weight.shares);
  node.running = weight.running;
  node.weighed = std::move(weight.weighed);
  node.allocations = std::move(weight.allocations);
  findBound(node);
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
      return std::get<0>(site).kind != CallKind::Elided && llvm::is_contained(std::get<1>(site), callee);
    });
    if (allocated) chain.bytesPerLevel = SaturatingAdd(chain.bytesPerLevel, ownBytes(*callee));
    chain.cycle.push_back(*from->name);
    callee = from;
  } while (callee != start);
  std::reverse(chain.cycle.begin(), chain.cycle.end());
  chain.cycle.resize(std::min(chain.cycle.size(), kMaxNamed));
  return chain;
}

/// Each member of a cycle lacks what any of them lacks.
void shareGaps(llvm::ArrayRef<Node*> members) {
  const auto* open = llvm::find_if(members, [](const Node* node) { return chainOf(*node).bound != Bound::Complete; });
  if (open == members.end()) return;
  for (Node* node : members)
    if (node->chain.bound == Bound::Complete) node->chain = chainOf(**open);
}

/// The peak of a recursion is that of its first level: the coroutine, and the next one round the cycle.
void weighRecursion(std::vector<Node*> members) {
  // Between two coroutines, plain functions are no level. The component lists them callees first, where it can.
  std::vector<Node*> between;
  if (llvm::count_if(members, [](const Node* node) { return node->coroutine; }) > 1)
    llvm::copy_if(members, std::back_inserter(between), [](const Node* node) { return !node->coroutine; });
  llvm::sort(members, [](const Node* a, const Node* b) { return a->index < b->index; });
  const Chain shared = cycleThrough(members.front(), {members.begin(), members.end()});
  for (int round = 0; round < 2; ++round) {
    std::vector<Weight> weights;
    weights.reserve(members.size());
    for (const Node* node : members) weights.push_back(weigh(*node));
    for (auto [node, weight] : llvm::zip(members, weights)) adopt(*node, std::move(weight));
    if (round == 0)
      for (Node* node : between) adopt(*node, weigh(*node));
  }
  // Plain functions that call each other and lead to no frame add none, however deep they go.
  if (llvm::all_of(members, [](const Node* node) { return !node->coroutine && node->chain.peakBytes == 0; }))
    return shareGaps(members);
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

void weighNodes(std::deque<Node>& nodes) {
  Node root;
  for (Node& node : nodes) root.successors.push_back(&node);
  for (auto component = llvm::scc_begin(&root); !component.isAtEnd(); ++component) {
    if (component.hasCycle())
      weighRecursion(*component);
    else if (component->front() != &root)
      adopt(*component->front(), weigh(*component->front()));
  }
}

}  // namespace corosize
