#include "inspect/glibc.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace corosize {
namespace {

constexpr Bytes kHeader = 16;  // The size of the chunk before, if that is free; and its own with these flags.
constexpr std::uint64_t kPreviousInUse = 1;
constexpr std::uint64_t kMapped = 2;
constexpr std::uint64_t kFlags = 7;

constexpr Bytes kThreadHeap = Bytes{64} << 20;  // Both the most that one takes, and its alignment.
constexpr Bytes kArena = 2200;                  // struct malloc_state, since glibc 2.27.

}  // namespace

void GlibcHeaps::findHeaps() {
  if (mapping_.path.starts_with("/")) return;
  if (window_.begin() == mapping_.begin && window_.at(mapping_.begin) == 0 &&
      (window_.at(mapping_.begin + kWord) & kFlags) == kPreviousInUse)
    heaps_.push_back({mapping_.begin, mapping_.end});
  // A thread's heap starts with its arena's address, the heap before it, and its size. The first holds that arena.
  const Address base = llvm::alignTo(window_.begin(), kThreadHeap);
  const Address arena = base < window_.end() ? window_.at(base) : 0;
  const Bytes front = arena % kThreadHeap;
  const Bytes size = front == 32 || front == 48 ? window_.at(base + 2 * kWord) : 0;
  if (size != 0 && size % kLeastPage == 0 && size <= std::min(kThreadHeap, mapping_.end - base))
    heaps_.push_back({llvm::alignTo(base + front + (arena == base + front ? kArena : 0), kHeader), base + size});
}

void GlibcHeaps::step(Heap& heap) {
  const Address header = heap.next;
  const Bytes size = window_.at(header + kWord) & ~kFlags;
  if (size < kHeader || size % kHeader != 0 || size > heap.end - header) return heaps_.pop_front();
  heap.next += size;
  const bool isTop = heap.next == heap.end;
  chunk_ = {header + kHeader, heap.next + kWord, isTop || (window_.at(heap.next + kWord) & kPreviousInUse) == 0};
  if (isTop) heaps_.pop_front();
}

std::optional<Chunk> GlibcHeaps::chunkOf(Address address) {
  while (!heaps_.empty() && heaps_.front().next + kHeader <= address) step(heaps_.front());
  if (chunk_.begin <= address && address < chunk_.end) return chunk_;
  // A large block is a mapping of its own, and is unmapped when it is freed.
  const std::uint64_t header = address % kHeader == 0 ? window_.at(address - kWord) : 0;
  const Address end = address - kHeader + (header & ~kFlags);
  return (header & kFlags) == kMapped && end % kLeastPage == 0 ? std::optional(Chunk{address, end}) : std::nullopt;
}

}  // namespace corosize
