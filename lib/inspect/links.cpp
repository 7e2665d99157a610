#include "inspect/links.h"

namespace corosize {
namespace {

constexpr Bytes kMaxRead = 1 << 20;

/// Whether the parent's own objects point to the child, as a task or an awaiter does. Its promise does not count: that
/// may know the top of its stack, or the next in a list.
bool holds(Memory& memory, const Catalog& catalog, const Found& parent, const Found& child) {
  llvm::SmallVector<std::uint64_t, 512> words(std::min<Bytes>(parent.size, kMaxRead) / kWord);
  memory.read(parent.address, {reinterpret_cast<char*>(words.data()), words.size() * kWord});
  const ByteRange promise = catalog.kinds()[parent.kind].promise;
  for (const auto [index, word] : llvm::enumerate(words))
    if (child.contains(word) && !promise.contains(index * kWord)) return true;
  return parent.contains(child.address);
}

/// Of those up to `last`.
FrameNumber innermost(const Census& census, Address address, FrameNumber last) {
  for (;; --last) {
    if (census.frames[last].contains(address)) return last;
    if (!census.frames[last].isElided || last == 0) return kNoFrame;
  }
}

}  // namespace

FrameNumber frameAt(const Census& census, Address address, FrameNumber near) {
  constexpr std::size_t kNear = 8;  // A parent is mostly allocated just before its child.
  const std::deque<Found>& frames = census.frames;
  if (frames.empty() || address < frames.front().address) return kNoFrame;
  auto first = frames.begin() + static_cast<std::ptrdiff_t>(near - std::min<std::size_t>(near, kNear));
  auto last = frames.begin() + static_cast<std::ptrdiff_t>(std::min(near + kNear, frames.size()));
  if (address < first->address) first = frames.begin();
  if (last != frames.end() && address >= last->address) last = frames.end();
  const auto after = std::partition_point(first, last, [&](const Found& frame) { return frame.address <= address; });
  return innermost(census, address, after - frames.begin() - 1);
}

std::vector<FrameNumber> findParents(Memory& memory, const Catalog& catalog, const Census& census) {
  std::vector<FrameNumber> parents(census.frames.size(), kNoFrame);
  for (const auto [number, frame] : llvm::enumerate(census.frames)) {
    if (frame.isElided && number != 0) {
      parents[number] = innermost(census, frame.address, number - 1);
      continue;
    }
    llvm::SmallVector<FrameNumber, 4> candidates;
    for (const Address pointer : std::ranges::subrange(census.pointers.begin() + frame.firstPointer,
                                                       census.pointers.begin() + frame.firstPointer + frame.pointers))
      if (const FrameNumber other = frameAt(census, pointer, number);
          other != kNoFrame && !llvm::is_contained(candidates, other))
        candidates.push_back(other);
    // Frames of one coroutine that point to each other may be a list of waiters, and not a recursion.
    const auto isAlike = [&](FrameNumber other) { return census.frames[other].kind == frame.kind; };
    if (candidates.size() > 1 || llvm::any_of(candidates, isAlike)) {
      const auto* holder = llvm::find_if(
          candidates, [&](FrameNumber other) { return holds(memory, catalog, census.frames[other], frame); });
      if (holder != candidates.end())
        candidates = {FrameNumber{*holder}};
      else
        llvm::erase_if(candidates, isAlike);
    }
    if (candidates.size() == 1) parents[number] = candidates.front();
  }
  return parents;
}

void breakCycles(Memory& memory, const Catalog& catalog, const Census& census, std::vector<FrameNumber>& parents) {
  std::vector<FrameNumber> reachedFrom(parents.size(), kNoFrame);
  for (FrameNumber start = 0; start < parents.size(); ++start) {
    FrameNumber at = start;
    for (; at != kNoFrame && reachedFrom[at] == kNoFrame; at = parents[at]) reachedFrom[at] = start;
    if (at == kNoFrame || reachedFrom[at] != start) continue;
    FrameNumber root = parents[at];
    while (root != at && holds(memory, catalog, census.frames[parents[root]], census.frames[root]))
      root = parents[root];
    parents[root] = kNoFrame;
  }
}

}  // namespace corosize
