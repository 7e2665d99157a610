#include "inspect/inspection.h"

#include <numeric>

#include "inspect/strands.h"

namespace corosize {
namespace {

std::vector<LiveFrames> countFrames(const Catalog& catalog, const Census& census, const Report& report) {
  std::vector<LiveFrames> all;
  for (const Catalog::Kind& kind : catalog.kinds())
    all.push_back({.coroutine = kind.coroutine,
                   .folded = kind.folded,
                   .analysed = kind.folded.empty() ? counterpartOf(kind.coroutine, report) : nullptr});
  for (const Found& frame : census.frames) {
    LiveFrames& live = all[frame.kind];
    ++(frame.isElided ? live.elided : live.count);
    live.uncertain += frame.isUncertain && !frame.isElided ? 1 : 0;
    if (catalog.kinds()[frame.kind].index.size == 0) continue;
    const auto state = llvm::find_if(live.states, [&](const Parked& parked) { return parked.index == frame.index; });
    ++(state != live.states.end() ? *state : live.states.emplace_back(frame.index)).count;
  }
  for (auto [live, kind] : llvm::zip_equal(all, catalog.kinds())) {
    for (Parked& state : live.states)
      if (kind.places.contains(state.index)) state.location = kind.places.at(state.index);
    llvm::sort(live.states, [](const Parked& a, const Parked& b) {
      return std::tie(b.count, a.index) < std::tie(a.count, b.index);
    });
  }
  return all;
}

/// Its frames are still numbered by kind.
std::vector<AsyncStack> groupStacks(const Catalog& catalog, const Census& census, llvm::ArrayRef<FrameNumber> parents,
                                    const FrameLabels& labels) {
  // Each distinct path from a root is a node of a tree, and node 0 is the empty path.
  std::vector<std::pair<unsigned, unsigned>> nodes(1);  // The node before it, and its kind.
  llvm::DenseMap<std::pair<unsigned, unsigned>, unsigned> numbers;
  std::vector<unsigned> nodeOf(parents.size());
  std::vector<bool> isParent(parents.size());
  for (const FrameNumber parent : parents)
    if (parent != kNoFrame) isParent[parent] = true;

  std::map<std::pair<unsigned, unsigned>, AsyncStack> stacks;
  std::vector<FrameNumber> path;
  for (FrameNumber leaf = 0; leaf < parents.size(); ++leaf) {
    if (isParent[leaf]) continue;
    FrameNumber at = leaf;
    for (path.clear(); at != kNoFrame && nodeOf[at] == 0; at = parents[at]) path.push_back(at);
    unsigned node = at == kNoFrame ? 0 : nodeOf[at];
    Bytes bytes = 0;
    for (const FrameNumber number : llvm::reverse(path)) {
      const Found& frame = census.frames[number];
      const auto [next, isNew] = numbers.try_emplace({node, frame.kind}, nodes.size());
      if (isNew) nodes.push_back(next->first);
      node = nodeOf[number] = next->second;
      bytes += frame.isElided ? 0 : catalog.kinds()[frame.kind].coroutine.size;
    }
    unsigned list = 0;
    for (at = leaf; !labels.ofFrame.empty() && at != kNoFrame && list == 0; at = parents[at]) list = labels.ofFrame[at];
    AsyncStack& stack = stacks[{node, list}];
    ++stack.count;
    stack.bytes += bytes;
  }

  std::vector<AsyncStack> all;
  for (auto& [key, stack] : stacks) {
    for (unsigned node = key.first; node != 0; node = nodes[node].first) stack.frames.push_back(nodes[node].second);
    std::ranges::reverse(stack.frames);
    stack.labels = labels.lists[key.second];
    all.push_back(std::move(stack));
  }
  return all;
}

void putInOrder(std::vector<LiveFrames> byKind, Inspection& inspection) {
  std::vector<unsigned> kinds(byKind.size());
  std::iota(kinds.begin(), kinds.end(), 0);
  llvm::sort(kinds, [&](unsigned first, unsigned second) {
    const LiveFrames& a = byKind[first];
    const LiveFrames& b = byKind[second];
    return std::tuple(b.bytes(), b.count, a.coroutine.symbol, a.coroutine.location) <
           std::tuple(a.bytes(), a.count, b.coroutine.symbol, b.coroutine.location);
  });
  std::vector<unsigned> ranks(byKind.size());
  for (const unsigned kind : kinds) {
    ranks[kind] = inspection.frames.size();
    if (byKind[kind].count + byKind[kind].elided != 0) inspection.frames.push_back(std::move(byKind[kind]));
  }
  for (AsyncStack& stack : inspection.stacks)
    for (unsigned& frame : stack.frames) frame = ranks[frame];
  llvm::sort(inspection.stacks, [](const AsyncStack& a, const AsyncStack& b) {
    return std::tie(b.bytes, a.frames, a.labels) < std::tie(a.bytes, b.frames, b.labels);
  });
}

}  // namespace

Bytes LiveFrames::saving() const {
  Bytes best = 0;
  for (const Fix& fix : analysed ? llvm::ArrayRef(analysed->fixes) : llvm::ArrayRef<Fix>())
    if (fix.safety == Safety::Safe && fix.sizeAfter < fix.sizeBefore)
      best = std::max(best, fix.sizeBefore - fix.sizeAfter);
  return best * count;
}

llvm::Expected<Inspection> inspect(Memory& memory, const InspectOptions& options, const Report& report) {
  Inspection inspection{.hasReport = !report.coroutines.empty(), .isCore = memory.isCore};
  Catalog catalog(options.context, report);
  if (llvm::Error error = catalog.load(memory, options.binaries, inspection)) return error;
  if (llvm::Error error = options.stop ? memory.stop() : llvm::Error::success()) return error;
  inspection.wasRunning = memory.isRunning;
  inspection.swapped = memory.swapped;

  Census census = scan(memory, catalog, inspection);
  std::vector<FrameNumber> parents = findParents(memory, catalog, census);
  census.pointers = {};
  breakCycles(memory, catalog, census, parents);
  const FrameLabels labels = readStrands(memory, census, parents);
  if (!census.strands.empty()) breakCycles(memory, catalog, census, parents);
  if (llvm::Error error = memory.resume()) return error;

  inspection.foldedAway = catalog.foldedAway();
  inspection.stacks = groupStacks(catalog, census, parents, labels);
  putInOrder(countFrames(catalog, census, report), inspection);
  return inspection;
}

}  // namespace corosize
