#include "chain/path.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace corosize {
namespace {

using Node = AwaitGraph::Node;

/// Plain functions can call each other in circles, or along very many paths.
constexpr std::size_t kMaxFolded = 256;

/// The coroutines that one call keeps alive at its own peak. `bytes` is what it adds to its caller's.
std::vector<Link> linksThrough(const Node& node, unsigned site, Bytes bytes, bool runs) {
  const Call& call = node.calls->sites[site];
  const Node* direct = node.weighed[site];
  if (!direct) return {};
  std::vector<Link> links;
  std::vector<Link> open{{.written = &call,
                          .step = skipForwarders(call, direct),
                          .via = direct->coroutine ? nullptr : direct,
                          .lines = {call.location.line},
                          .bytes = bytes,
                          .alive = call.elements.value_or(1),
                          .runs = runs}};
  for (std::size_t folded = 0; !open.empty();) {
    Link link = std::move(open.back());
    open.pop_back();
    const Node& callee = *link.step.callee;
    if (callee.coroutine) {
      const Bytes inCaller = link.step.isElided ? callee.coroutine->size : 0;
      link.peak = std::min(link.bytes / std::max<std::uint64_t>(link.alive, 1) + inCaller, callee.chain.peakBytes);
      link.runs = link.runs || link.isWhole();
      links.push_back(std::move(link));
    } else if (++folded <= kMaxFolded) {
      for (const auto [rank, inner, share] : llvm::enumerate(callee.worst, callee.shares)) {
        const Call& next = callee.calls->sites[inner];
        if (callee.callees[inner].empty()) continue;
        Link& deeper = open.emplace_back(link);
        deeper.step = skipForwarders(next, callee.weighed[inner]);
        deeper.runs = rank < callee.running;
        deeper.bytes = llvm::SaturatingMultiply(share, link.alive);
        deeper.alive = llvm::SaturatingMultiply(link.alive, next.elements.value_or(1));
      }
    }
  }
  return links;
}

void addLine(Link& link, unsigned line) {
  if (!llvm::is_contained(link.lines, line)) link.lines.push_back(line);
}

}  // namespace

Links linksOf(const Node& node) {
  llvm::MapVector<std::tuple<const Node*, unsigned, unsigned>, Link> worst;
  for (const auto [rank, site, share] : llvm::enumerate(node.worst, node.shares))
    for (const Link& link : linksThrough(node, site, share, rank < node.running)) {
      const auto [at, isNew] = worst.insert({{link.step.callee, link.step.isElided, link.runs}, link});
      if (isNew) continue;
      at->second.bytes = llvm::SaturatingAdd(at->second.bytes, link.bytes);
      at->second.alive = llvm::SaturatingAdd(at->second.alive, link.alive);
      addLine(at->second, link.lines.front());
    }
  llvm::MapVector<const Node*, Link> others;
  for (unsigned site = 0; site < node.callees.size(); ++site)
    for (const Link& link :
         llvm::is_contained(node.worst, site) ? std::vector<Link>() : linksThrough(node, site, 0, true)) {
      auto* const same = worst.find({link.step.callee, link.step.isElided, true});
      const bool repeats = same != worst.end() && link.written->kind != CallKind::Detached;
      addLine(repeats ? same->second : others.insert({link.step.callee, link}).first->second, link.lines.front());
    }

  Links links;
  llvm::append_range(links.worst, llvm::make_second_range(worst));
  llvm::append_range(links.others, llvm::make_second_range(others));
  llvm::stable_sort(links.worst, [](const Link& a, const Link& b) { return a.bytes > b.bytes; });
  llvm::stable_sort(links.others, [](const Link& a, const Link& b) {
    return a.step.callee->chain.peakBytes > b.step.callee->chain.peakBytes;
  });
  // An elided child adds nothing to the peak, yet it is alive there.
  const auto elided = llvm::find_if(links.others, [](const Link& link) { return link.step.isElided; });
  if (links.worst.empty() && elided != links.others.end()) {
    links.worst.push_back(*elided);
    links.others.erase(elided);
  }
  return links;
}

}  // namespace corosize
