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
  // Asking costs a read, so two coroutines whose frames have always held each other are soon believed.
  constexpr int kEnough = 16;
  llvm::DenseMap<std::pair<unsigned, unsigned>, int> records;
  const auto isHeldBy = [&](const Found& child, const Found& parent) {
    int& record = records[{child.kind, parent.kind}];
    if (record >= kEnough && child.kind != parent.kind) return true;
    const bool isHeld = holds(memory, catalog, parent, child);
    record = isHeld && record >= 0 ? record + 1 : -1;
    return isHeld;
  };

  std::vector<FrameNumber> parents(census.frames.size(), kNoFrame);
  std::vector<std::pair<FrameNumber, FrameNumber>> unproved;  // A frame, and one that points to it.
  for (const auto [number, frame] : llvm::enumerate(census.frames)) {
    if (frame.isElided && number != 0) {
      parents[number] = innermost(census, frame.address, number - 1);
      continue;
    }
    llvm::SmallVector<FrameNumber, 4> others;
    FrameNumber& parent = parents[number];
    for (const Address pointer : std::ranges::subrange(census.pointers.begin() + frame.firstPointer,
                                                       census.pointers.begin() + frame.firstPointer + frame.pointers)) {
      const FrameNumber candidate = frameAt(census, pointer, number);
      if (candidate == kNoFrame) continue;
      const Found& other = census.frames[candidate];
      const bool isToObject =
          pointer != other.address && !catalog.kinds()[other.kind].promise.contains(pointer - other.address);
      if (isHeldBy(frame, other)) {
        parent = candidate;
        break;
      }
      if (isToObject && other.kind != frame.kind) parent = candidate;  // A latch, or a place for the result.
      if (!llvm::is_contained(others, candidate)) others.push_back(candidate);
    }
    if (parent == kNoFrame && others.size() == 1) unproved.emplace_back(others.front(), number);
  }
  // Several that point to one are children that it keeps on the heap. One alone may be the next in a queue.
  llvm::sort(unproved);
  for (const auto [index, link] : llvm::enumerate(unproved))
    if ((index != 0 && unproved[index - 1].first == link.first) ||
        (index + 1 != unproved.size() && unproved[index + 1].first == link.first))
      parents[link.second] = link.first;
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
