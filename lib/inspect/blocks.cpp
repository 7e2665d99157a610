#include "inspect/blocks.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace corosize {
namespace {

constexpr Bytes kHeader = 16;
constexpr unsigned kBits = 64;

}  // namespace

void Blocks::add(Address header, Address next, bool isFree) {
  if (size() == kNoBlock || (!regions_.empty() && header < regions_.back().end)) return;
  const auto count = static_cast<BlockNumber>(size());
  if (regions_.empty() || header != regions_.back().end) regions_.push_back({header, header, starts_.size(), count});
  Region& region = regions_.back();
  const std::size_t bit = (header - region.begin) / kHeader;
  while (starts_.size() <= region.firstWord + bit / kBits) {
    starts_.push_back(0);
    before_.push_back(count);
  }
  starts_.back() |= std::uint64_t{1} << (bit % kBits);
  region.end = next;
  isFree_.push_back(isFree);
  bytesInUse_ += isFree ? 0 : next - header;
}

BlockNumber Blocks::find(Address pointer) const {
  const auto region = llvm::partition_point(regions_, [&](const Region& r) { return r.end <= pointer; });
  if (region == regions_.end() || pointer < region->begin) return kNoBlock;
  const bool isLast = region + 1 == regions_.end();
  const std::size_t bit = (pointer - region->begin) / kHeader;
  const std::size_t word = region->firstWord + bit / kBits;
  // No words are kept for the rest of a region's last block.
  BlockNumber block = (isLast ? size() : region[1].firstBlock) - 1;
  if (word < (isLast ? starts_.size() : region[1].firstWord)) {
    if ((starts_[word] >> (bit % kBits) & 1) != 0) return kNoBlock;
    block = before_[word] + std::popcount(starts_[word] << (kBits - 1 - bit % kBits)) - 1;
  }
  return isFree_[block] ? kNoBlock : block;
}

Address Blocks::headerOf(BlockNumber block, const Region& region) const {
  const auto word = std::ranges::upper_bound(before_, block) - before_.begin() - 1;
  std::uint64_t bits = starts_[word];
  for (BlockNumber skipped = before_[word]; skipped < block; ++skipped) bits &= bits - 1;
  return region.begin + ((word - region.firstWord) * kBits + std::countr_zero(bits)) * kHeader;
}

Extent Blocks::extentOf(BlockNumber block) const {
  const auto after = llvm::partition_point(regions_, [&](const Region& r) { return r.firstBlock <= block; });
  const Region& region = after[-1];
  const bool isLast = block + 1 == (after == regions_.end() ? size() : after->firstBlock);
  // A block may use the first word of the next header, unless it is the last, as a mapping of its own is.
  return {headerOf(block, region) + kHeader, isLast ? region.end : headerOf(block + 1, region) + kWord};
}

}  // namespace corosize
