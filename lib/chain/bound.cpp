#include "chain/bound.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace corosize {
namespace {

using Node = AwaitGraph::Node;

template <class T>
void name(std::vector<T>& list, const T& item) {
  if (list.size() < kMaxNamed && !llvm::is_contained(list, item)) list.push_back(item);
}

void noteUnknown(Chain& chain, const Reason& what) {
  chain.bound = std::max(chain.bound, Bound::AtLeast);
  name(chain.unknown, what);
}

void noteGap(Node& node, const Reason& what) {
  noteUnknown(node.chain, what);
  node.gaps.push_back(what);
}

Reason about(const std::string& callee, const Reason& why) { return because(reason(Code::Callee, callee), why); }

void inherit(Node& node, const Call& call, const Node& callee) {
  Chain& chain = node.chain;
  for (const Reason& unknown : callee.chain.unknown) noteUnknown(chain, unknown);
  for (const std::string& file : callee.chain.lacks) name(chain.lacks, file);
  for (const Reason& note : callee.chain.notes) name(chain.notes, note);
  if (callee.awaitsCallersTask && !call.lends) node.awaitsCallersTask = true;
  if (!callee.member.empty() && call.foreign) noteGap(node, callee.member);
  if (!call.foreign && !call.lends && node.member.empty()) node.member = callee.member;
  if (callee.chain.bound == Bound::Recursive && chain.bound != Bound::Recursive)
    std::tie(chain.cycle, chain.bytesPerLevel) = std::tie(callee.chain.cycle, callee.chain.bytesPerLevel);
  chain.bound = std::max(chain.bound, callee.chain.bound);
  chain.approximate = chain.approximate || callee.chain.approximate;
}

/// Of a call that reaches no definition, and misses none by name.
void noteUnresolved(Node& node, const Call& call) {
  if (call.dispatch == Dispatch::Configured) return;
  if (call.kind == CallKind::PassedIn)
    node.awaitsCallersTask = true;
  else if (call.reason.code() != Code::TaskIsMember)
    noteGap(node, about(call.name, call.kind == CallKind::Unknown ? call.reason : Code::NotDefined));
  else if (node.member.empty())
    node.member = about(call.name, call.reason);
}

void addCall(Node& node, unsigned site) {
  const Call& call = node.calls->sites[site];
  const std::vector<Node*>& callees = node.callees[site];
  const auto hasFrames = [](const Node* callee) { return callee->chain.peakBytes != 0; };
  if (call.many && (callees.empty() || llvm::any_of(callees, hasFrames)))
    noteGap(node, about(call.name, call.reason.code() == Code::Continuation ? Code::Continuation : Code::KeptInLoop));
  if (call.dispatch == Dispatch::Open)
    noteGap(node, about(call.name, Code::MoreOverriders));
  else if (callees.empty() && !node.missing.contains(site))
    noteUnresolved(node, call);
  for (const auto& [index, symbol] : llvm::make_range(node.missing.equal_range(site))) {
    noteGap(node, about(nameOfMissing(call, symbol), Code::NotDefined));
    if (!call.declaredIn.empty()) name(node.chain.lacks, call.declaredIn);
  }
  for (const Node* callee : callees)
    if (callee != &node) inherit(node, call, *callee);
}

void noteDeepLoops(Node& node) {
  const std::vector<Call>& sites = node.calls->sites;
  const auto waits = [&](std::size_t site) {
    return llvm::all_of(node.callees[site], [](const Node* callee) { return callee->waits; });
  };
  std::set<unsigned> unwinding;  // Loops, and 0 for the function.
  for (const auto [site, call] : llvm::enumerate(sites))
    if (call.certain && waits(site)) unwinding.insert(call.loop);
  node.waits = node.calls->waits || unwinding.contains(0) || (!node.coroutine && sites.empty());
  for (const auto [site, call] : llvm::enumerate(sites))
    if (call.loop != 0 && !waits(site) && unwinding.insert(call.loop).second)
      name(node.chain.notes, reason(Code::LoopGrowsStack, call.location.file, call.loop, call.name));
}

}  // namespace

void findBound(Node& node) {
  node.gaps.clear();
  node.chain.approximate = node.coroutine && node.coroutine->approximate;
  for (const auto [site, call] : llvm::enumerate(node.calls->sites))
    if (call.kind != CallKind::Detached) addCall(node, site);
  for (const Node* callee : node.outside)
    if (callee->starts) noteGap(node, about(*callee->name, Code::StartsCoroutine));
  for (const std::string& symbol : node.unseen)
    noteGap(node,
            about(nameOfOutside(symbol), symbol.starts_with(kPointerCall) ? Code::CallsPointer : Code::MayStartUnseen));
  noteDeepLoops(node);
}

Chain chainOf(const Node& node) {
  Chain chain = node.chain;
  if (node.awaitsCallersTask) noteUnknown(chain, Code::AwaitsCallersTask);
  if (!node.member.empty()) noteUnknown(chain, node.member);
  return chain;
}

std::set<Reason> uncountedIn(const Node& root) {
  std::set<Reason> uncounted;
  if (root.chain.bound == Bound::Recursive) uncounted.emplace(Code::RecursiveCall);
  if (!root.member.empty()) uncounted.insert(root.member);
  llvm::DenseSet<const Node*> seen{&root};
  for (std::vector<const Node*> open{&root}; !open.empty();) {
    const Node& node = *open.back();
    open.pop_back();
    for (const Reason& gap : node.gaps)
      if (!llvm::is_contained({Code::MayStartUnseen, Code::CallsPointer, Code::MoreOverriders}, gap.code()))
        uncounted.insert(gap);
    for (const Node* callee : node.successors)
      if (!callee->chain.unknown.empty() && seen.insert(callee).second) open.push_back(callee);
  }
  return uncounted;
}

std::vector<Reason> unknownsOf(const Node& root, std::size_t most) {
  std::vector<Reason> unknown = chainOf(root).unknown;
  if (unknown.size() < kMaxNamed) return unknown;
  std::set<Reason> named(unknown.begin(), unknown.end());
  const auto add = [&](const Reason& gap) {
    if (unknown.size() < most && !gap.empty() && named.insert(gap).second) unknown.push_back(gap);
  };
  add(root.awaitsCallersTask ? Code::AwaitsCallersTask : Reason());
  add(root.member);
  llvm::DenseSet<const Node*> seen{&root};
  for (std::deque<const Node*> open{&root}; !open.empty() && unknown.size() < most; open.pop_front()) {
    llvm::for_each(open.front()->gaps, add);
    for (const Node* callee : open.front()->successors)
      if (!callee->chain.unknown.empty() && seen.insert(callee).second) open.push_back(callee);
  }
  return unknown;
}

}  // namespace corosize
