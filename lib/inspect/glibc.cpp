#include "inspect/glibc.h"

#include <llvm/Support/Alignment.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace corosize {
namespace {

constexpr Bytes kHeader = 16;  // The size of the chunk before, if that is free; and its own with these flags.
constexpr std::uint64_t kPreviousInUse = 1;
constexpr std::uint64_t kMapped = 2;
constexpr std::uint64_t kFlags = 7;

constexpr Bytes kMostThreadHeap = Bytes{4} << 30;  // A thread's heap takes 64 MiB, or four huge pages,
constexpr Bytes kLeastAlignment = Bytes{8} << 20;  // and is aligned to that.
constexpr Bytes kMostArena = 4096;
constexpr Bytes kMostThreadLocals = 64 << 10;  // A static program keeps the first thread's in front of its heap.
constexpr unsigned kEnoughChunks = 8;

/// It starts with its arena's address, the heap before it, its size, and how much of it is writable.
bool isThreadHeap(const Window& window, Address base) {
  if (base % kLeastAlignment != 0) return false;
  const Bytes front = window.at(base) % kLeastAlignment;
  const Bytes size = front == 32 || front == 48 ? window.at(base + 2 * kWord) : 0;
  return size != 0 && size % kLeastPage == 0 && size <= kMostThreadHeap && size <= window.at(base + 3 * kWord);
}

}  // namespace

/// 0 if no chunk of a heap that stops at `end` can be there.
Bytes GlibcHeaps::sizeAt(Address header, Address end) const {
  const std::uint64_t word = header < end && end - header >= kHeader ? window_.at(header + kWord) : 0;
  const Bytes size = word & ~kFlags;
  return (word & kMapped) == 0 && size % kHeader == 0 && size <= end - header ? size : 0;
}

/// Whether enough chunks follow each other from `header`, or at least `least` of them up to the end of a page.
bool GlibcHeaps::leadsOn(Address header, Address end, unsigned least) const {
  if (sizeAt(header, end) <= kHeader || (window_.at(header + kWord) & kPreviousInUse) == 0) return false;
  for (unsigned count = 1; count < kEnoughChunks; ++count) {
    const Bytes size = sizeAt(header, end);
    header += size;
    if (sizeAt(header, end) == 0) return count >= least && header % kLeastPage == 0;
    if ((window_.at(header + kWord) & kPreviousInUse) == 0 && window_.at(header) != size) return false;
  }
  return true;
}

std::optional<GlibcHeaps::Heap> GlibcHeaps::heapAt(Address page) const {
  const auto firstOf = [&](Address from, Bytes room, Address end, unsigned least) -> std::optional<Heap> {
    for (Address header = from; header < std::min(from + room, end); header += kHeader)
      if (leadsOn(header, end, least)) return Heap{header, header, end};
    return std::nullopt;
  };
  if (isThreadHeap(window_, page)) {
    const Address arena = window_.at(page);
    return firstOf(page + arena % kLeastAlignment, arena - page < kMostArena ? kMostArena : kHeader,
                   page + std::min(window_.at(page + 2 * kWord), mapping_.end - page), 1);
  }
  // Without brk(), the main arena takes one mapping after another, and the kernel joins them.
  if (window_.at(page) == 0 && leadsOn(page, mapping_.end, 2)) return Heap{page, page, mapping_.end};
  const Bytes room = page == mapping_.begin ? std::min(kMostThreadLocals, window_.end() - page) : 0;
  return firstOf(page, room, mapping_.end, kEnoughChunks / 2);
}

void GlibcHeaps::step() {
  Heap& heap = *heap_;
  const Address header = heap.next;
  const Bytes size = sizeAt(header, heap.end);
  heap.next += size;
  const bool goesOn = size != 0 && sizeAt(heap.next, heap.end) != 0;
  const bool isFree = (window_.at(heap.next + kWord) & kPreviousInUse) == 0;
  // A heap ends with its free top, or where it could not grow, with two marks that are only headers.
  const bool isTop = size != 0 && !goesOn && heap.next % kLeastPage == 0;
  const bool isFence = size != 0 && !goesOn && llvm::offsetToAlignment(heap.next, llvm::Align(kLeastPage)) <= kHeader;
  if (isTop || isFence || (goesOn && (!isFree || window_.at(heap.next) == size)))
    chunk_ = {header + kHeader, heap.next + kWord, isTop || isFree};
  else
    lost.emplace_back(heap.begin, header);
  if (chunk_.begin == header + kHeader) blocks_.add(header, heap.next, chunk_.isFree);
  searched_ = std::max(searched_, heap.next);
  if (!goesOn || chunk_.begin != header + kHeader) heap_.reset();
}

std::optional<Chunk> GlibcHeaps::chunkOf(Address address) {
  while (heap_ ? heap_->next + kHeader <= address : searched_ <= address && !mapping_.path.starts_with("/")) {
    if (heap_) {
      step();
    } else if (const Address page = llvm::alignTo(std::max(searched_, window_.begin()), kLeastPage); page <= address) {
      heap_ = heapAt(page);
      if (const auto mapped = heap_ || window_.at(page) != 0 ? std::nullopt : mappedAt(page + kHeader))
        blocks_.add(page, mapped->end, /*isFree=*/false);
      searched_ = page + kLeastPage;
    } else {
      break;
    }
  }
  return chunk_.begin <= address && address < chunk_.end ? chunk_ : mappedAt(address);
}

/// A large block is a mapping of its own, and is unmapped when it is freed. Since 2.43 its size leaves out one header.
std::optional<Chunk> GlibcHeaps::mappedAt(Address address) const {
  const std::uint64_t header = address % kHeader == 0 ? window_.at(address - kWord) : 0;
  const Address end = address - kHeader + (header & ~kFlags);
  const Address limit = llvm::alignTo(end, kLeastPage);
  return (header & kFlags) == kMapped && end > address && (limit == end || limit == end + kHeader) &&
                 limit <= mapping_.end
             ? std::optional(Chunk{address, limit})
             : std::nullopt;
}

}  // namespace corosize
