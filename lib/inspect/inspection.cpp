#include "inspect/inspection.h"

#include <cmath>
#include <numeric>

#include "inspect/heap.h"
#include "inspect/reader.h"
#include "inspect/show.h"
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
    for (Parked& state : live.states) state.location = kind.placeOf(state.index);
    llvm::sort(live.states, [](const Parked& a, const Parked& b) {
      return std::tie(b.count, a.index) < std::tie(a.count, b.index);
    });
  }
  return all;
}

/// Its frames are still numbered by kind. `stackOf` gets the stack with which each frame counts.
std::vector<AsyncStack> groupStacks(const Catalog& catalog, const Census& census, llvm::ArrayRef<FrameNumber> parents,
                                    const FrameLabels& labels, std::vector<unsigned>& stackOf) {
  constexpr std::size_t kMaxAddresses = 3;
  // Each distinct path from a root is a node of a tree, and node 0 is the empty path.
  struct Node {
    unsigned before = 0, kind = 0, line = 0;
    auto operator<=>(const Node&) const = default;
  };
  std::vector<Node> nodes(1);
  std::map<Node, unsigned> numbers;
  std::vector<unsigned> nodeOf(parents.size());
  std::vector<bool> isParent(parents.size());
  for (const FrameNumber parent : parents)
    if (parent != kNoFrame) isParent[parent] = true;
  stackOf.resize(parents.size());

  std::map<std::pair<unsigned, unsigned>, unsigned> known;
  std::vector<AsyncStack> stacks;
  std::vector<FrameNumber> path;
  for (FrameNumber leaf = 0; leaf < parents.size(); ++leaf) {
    if (isParent[leaf]) continue;
    FrameNumber at = leaf;
    for (path.clear(); at != kNoFrame && nodeOf[at] == 0; at = parents[at]) path.push_back(at);
    unsigned node = at == kNoFrame ? 0 : nodeOf[at];
    Bytes bytes = 0;
    for (const FrameNumber number : llvm::reverse(path)) {
      const Found& frame = census.frames[number];
      const Catalog::Kind& kind = catalog.kinds()[frame.kind];
      const auto place = kind.places.find(frame.index);
      const auto [next, isNew] =
          numbers.try_emplace({node, frame.kind, place == kind.places.end() ? 0 : place->second.line}, nodes.size());
      if (isNew) nodes.push_back(next->first);
      node = nodeOf[number] = next->second;
      bytes += frame.isElided ? 0 : kind.coroutine.size;
    }
    unsigned list = 0;
    for (at = leaf; !labels.ofFrame.empty() && at != kNoFrame && list == 0; at = parents[at]) list = labels.ofFrame[at];
    const auto [index, isNew] = known.try_emplace({node, list}, stacks.size());
    AsyncStack& stack = isNew ? stacks.emplace_back(AsyncStack{.labels = labels.lists[list]}) : stacks[index->second];
    ++stack.count;
    stack.bytes += bytes;
    if (stack.addresses.size() < kMaxAddresses) stack.addresses.push_back(census.frames[leaf].address);
    for (const FrameNumber number : path) stackOf[number] = index->second;
  }
  for (const auto& [key, index] : known) {
    AsyncStack& stack = stacks[index];
    for (unsigned node = key.first; node != 0; node = nodes[node].before) {
      stack.frames.push_back(nodes[node].kind);
      stack.lines.push_back(nodes[node].line);
    }
    std::ranges::reverse(stack.frames);
    std::ranges::reverse(stack.lines);
  }
  return stacks;
}

void addHeap(const HeapOwners& owners, Catalog& catalog, llvm::ArrayRef<unsigned> stackOf,
             std::vector<LiveFrames>& byKind, Inspection& inspection) {
  std::map<Holder, Holding> holdings;
  for (const auto& [holder, held] : owners.holders) {
    if (held.bytes == 0) continue;
    addHolding(holdings[holder] = describe(holder, held, catalog), byKind[holder.kind].heap);
    inspection.process.held += held.bytes;
  }
  std::map<std::pair<unsigned, Holder>, Bytes> byStack;
  for (const HeapOwners::Share& share : owners.shares)
    if (share.bytes != 0) byStack[{stackOf[share.frame], share.holder->first}] += share.bytes;
  for (const auto& [key, bytes] : byStack) {
    Holding holding = holdings[key.second];
    const double part = static_cast<double>(bytes) / static_cast<double>(std::exchange(holding.bytes, bytes));
    holding.memberBytes = std::llround(static_cast<double>(holding.memberBytes) * part);
    addHolding(holding, inspection.stacks[key.first].heap);
  }
  inspection.process.residentHeld = owners.resident;
  inspection.process.shared = owners.shared;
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
    return std::tuple(b.totalBytes(), a.frames, a.lines, a.labels) <
           std::tuple(a.totalBytes(), b.frames, b.lines, b.labels);
  });
}

}  // namespace

Bytes LiveFrames::savingOf(const Fix* fix) const {
  const Bytes freed = fix ? (fix->sizeBefore - std::min(fix->sizeBefore, fix->sizeAfter)) * count : 0;
  return freed - std::min(freed, fix ? fix->cost.bytes : 0);
}

const Fix* LiveFrames::bestFix() const {
  const Fix* best = nullptr;
  for (const Fix& fix : analysed ? llvm::ArrayRef(analysed->fixes) : llvm::ArrayRef<Fix>())
    if (fix.safety != Safety::Unsafe && (fix.safety == Safety::Safe || fix.cost.isMeasured) &&
        savingOf(&fix) > savingOf(best))
      best = &fix;
  return best;
}

Measurement measurementOf(const Inspection& inspection) {
  Measurement measurement{.hasLive = true};
  for (const LiveFrames& live : inspection.frames) {
    const Coroutine& coroutine = live.coroutine;
    MeasuredFrame& frame = measurement.frames.emplace_back(
        MeasuredFrame{.symbol = coroutine.symbol,
                      .unit = coroutine.internal && !coroutine.units.empty() ? coroutine.units.front() : "",
                      .size = coroutine.approximate ? 0 : coroutine.size,
                      .peakAlive = live.count});
    for (const Parked& state : live.states) frame.parked.emplace_back(state.location, state.count, state.index);
  }
  return measurement;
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
  const FramePointers pointers = findPointers(memory, catalog, census, parents);
  linkThroughStates(memory, census, pointers, parents);
  breakCycles(memory, catalog, census, parents);
  const bool hasBlocks = inspection.allocator == Allocator::Glibc;
  const HeapOwners owners = hasBlocks ? findOwners(memory, catalog, census, pointers, parents)
                                      : followContainers(memory, catalog, census, parents);
  auto shown =
      options.show.empty() ? std::vector<ShownFrame>() : showFrames(options.show, memory, catalog, census, parents);
  if (llvm::Error error = llvm::joinErrors(memory.resume(), std::move(shown).moveInto(inspection.shown))) return error;

  inspection.foldedAway = catalog.foldedAway();
  inspection.process = {.resident = memory.resident, .heap = hasBlocks ? census.blocks.bytesInUse() : 0};
  const Reader reader(memory, census.resident);
  for (const Found& frame : census.frames)
    if (!frame.isElided)
      inspection.process.residentFrames += reader.residentIn({frame.address, frame.address + frame.size});
  std::vector<unsigned> stackOf;
  inspection.stacks = groupStacks(catalog, census, parents, labels, stackOf);
  std::vector<LiveFrames> byKind = countFrames(catalog, census, report);
  addHeap(owners, catalog, stackOf, byKind, inspection);
  putInOrder(std::move(byKind), inspection);
  return inspection;
}

}  // namespace corosize
