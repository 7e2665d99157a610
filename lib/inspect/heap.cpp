#include "inspect/heap.h"

#include "inspect/reader.h"

namespace corosize {
namespace {

/// A block in a list or a tree is pointed to by up to three neighbours, which other tasks own.
constexpr unsigned kManyTasks = 4;

class Walk {
 public:
  Walk(Memory& memory, Catalog& catalog, const Census& census, const FramePointers& pointers,
       llvm::ArrayRef<FrameNumber> parents)
      : catalog_(catalog),
        census_(census),
        blocks_(census.blocks),
        pointers_(pointers),
        parents_(parents),
        reader_(memory, census.resident) {}

  HeapOwners run() && {
    if (pointers_.toHeap.empty()) return {};
    claims_.resize(blocks_.size());
    for (const auto [index, pointer] : llvm::enumerate(pointers_.toHeap)) {
      Claim& claim = claims_[pointer.block];
      const bool isBetter = claim.task != kNoFrame && rankOf(pointer) < rankOf(pointers_.toHeap[claim.from]);
      reach(pointer.block, {.task = roots_[pointer.frame], .from = static_cast<BlockNumber>(index), .isFirst = true});
      if (isBetter) std::tie(claim.task, claim.from) = std::pair(roots_[pointer.frame], index);
    }
    for (std::size_t done = 0; done < order_.size();) expand(std::exchange(done, order_.size()));
    return tally();
  }

 private:
  struct Claim {
    FrameNumber task = kNoFrame;  ///< Its root.
    BlockNumber from = 0;         ///< The block that points to it; for a first block, an index of a HeapPointer.
    std::uint16_t word = 0;       ///< Where in that block.
    bool isFirst : 1 = false;
    bool isSettled : 1 = false;  ///< Its step is over.
    bool isShared : 1 = false;
    bool isFreed : 1 = false;
  };

  /// Of several variables that lead to a block, an owner goes before a plain pointer, and a parent before its child.
  std::tuple<bool, unsigned, bool, unsigned> rankOf(const HeapPointer& pointer) const {
    const unsigned kind = census_.frames[pointer.frame].kind;
    const Variable& variable = catalog_.variablesOf(kind).all[pointer.variable];
    unsigned depth = 0;
    for (FrameNumber at = pointer.frame; at != kNoFrame && depth < kManyTasks; at = parents_[at]) ++depth;
    return {!variable.isDeclared || !isClass(variable.type), variable.isDeclared ? depth : UINT_MAX,
            !variable.isWhole(), kind};
  }

  void reach(BlockNumber block, const Claim& how) {
    Claim& claim = claims_[block];
    if (claim.task == kNoFrame) {
      claim = how;
      return order_.push_back(block);
    }
    if (claim.task == how.task || claim.isShared) return;
    // A connection's reader and its writer share their object, and it is still that connection's.
    llvm::SmallVector<FrameNumber, kManyTasks>& rivals = rivals_[block];
    if (rivals.empty()) rivals.push_back(claim.task);
    if (llvm::is_contained(rivals, how.task)) return;
    const auto isPeer = [&](FrameNumber rival) { return census_.frames[rival].kind == census_.frames[how.task].kind; };
    claim.isShared = rivals.size() == kManyTasks || (!claim.isSettled && llvm::any_of(rivals, isPeer));
    rivals.push_back(how.task);
    if (claim.isShared) rivals_.erase(block);
  }

  /// The caches of glibc link their blocks by a pointer that is mixed with the block's own address.
  bool isInCache(Address block, std::uint64_t first) const {
    const Address next = first ^ (block >> 12);
    const BlockNumber other =
        next % (2 * kWord) == 0 ? blocks_.find(next + (blocks_.find(next) == kNoBlock ? 2 * kWord : 0)) : kNoBlock;
    return next == 0 ||
           (other != kNoBlock && blocks_.find(first) == kNoBlock && blocks_.extentOf(other).begin - next <= 2 * kWord);
  }

  /// Reads the blocks from `first` on, which are those of one step.
  void expand(std::size_t first) {
    const std::size_t count = order_.size() - first;
    std::sort(order_.begin() + static_cast<std::ptrdiff_t>(first), order_.end());
    std::vector<Address> begins(count);
    for (std::size_t at = 0; at < count; ++at) claims_[order_[first + at]].isSettled = true;
    const auto extentOf = [&](std::size_t at) {
      const Extent extent = blocks_.extentOf(order_[first + at]);
      begins[at] = extent.begin;
      return extent;
    };
    reader_.read(count, extentOf, [&](std::size_t at, Address start, llvm::ArrayRef<std::uint64_t> words) {
      const BlockNumber block = order_[first + at];
      Claim& claim = claims_[block];
      if (start == begins[at]) claim.isFreed = isInCache(start, words.front());
      if (claim.isFreed) return;
      for (const auto [index, word] : llvm::enumerate(words)) {
        const BlockNumber next = blocks_.find(word);
        if (next == kNoBlock || pointers_.isFrame[next]) continue;
        const auto place =
            static_cast<std::uint16_t>(std::min<Bytes>((start - begins[at]) / kWord + index, UINT16_MAX));
        // What a shared block leads to is shared too, unless a task gets there by itself as soon.
        if (!claim.isShared && claims_[next].isShared && !claims_[next].isSettled && !claims_[next].isFirst &&
            claims_[claims_[next].from].isShared)
          claims_[next] = {.task = claim.task, .from = block, .word = place};
        else if (!claim.isShared || claims_[next].task == kNoFrame)
          reach(next, {.task = claim.task, .from = block, .word = place, .isShared = claim.isShared});
      }
    });
  }

  HeapOwners tally() {
    HeapOwners owners;
    std::vector<std::uint32_t> shareOf(pointers_.toHeap.size());
    for (const BlockNumber block : order_) {
      Claim& claim = claims_[block];
      if (claim.isFreed) continue;
      const Extent extent = blocks_.extentOf(block);
      // From here on, each block has the HeapPointer and the word of its first block.
      if (!claim.isFirst) {
        const Claim& source = claims_[claim.from];
        claim.isShared = claim.isShared || source.isShared;
        claim.word = source.isFirst ? claim.word : source.word;
        claim.from = source.from;
      }
      if (claim.isShared) {
        owners.shared += extent.size();
        continue;
      }
      const HeapPointer& pointer = pointers_.toHeap[claim.from];
      if (claim.isFirst) {
        shareOf[claim.from] = owners.shares.size();
        const Holder holder{census_.frames[pointer.frame].kind, pointer.variable, pointer.within};
        owners.shares.push_back({pointer.frame, owners.holders.try_emplace(holder).first});
      }
      HeapOwners::Share& share = owners.shares[shareOf[claim.from]];
      Held& held = share.holder->second;
      share.bytes += extent.size();
      held.bytes += extent.size();
      held.objects += claim.isFirst ? 1 : 0;
      if (claim.isFirst)
        held.objectBytes = std::max(held.objectBytes, extent.size() - std::min<Bytes>(extent.size(), pointer.offset));
      if (!claim.isFirst && claim.word * kWord >= pointer.offset)
        held.byOffset[claim.word * kWord - pointer.offset] += extent.size();
      owners.resident += reader_.residentIn(extent);
    }
    return owners;
  }

  Catalog& catalog_;
  const Census& census_;
  const Blocks& blocks_;
  const FramePointers& pointers_;
  llvm::ArrayRef<FrameNumber> parents_;
  const std::vector<FrameNumber> roots_ = rootsOf(parents_);
  Reader reader_;
  std::vector<Claim> claims_;
  std::deque<BlockNumber> order_;  ///< Each block after the one that points to it.
  llvm::DenseMap<BlockNumber, llvm::SmallVector<FrameNumber, kManyTasks>> rivals_;
};

}  // namespace

HeapOwners findOwners(Memory& memory, Catalog& catalog, const Census& census, const FramePointers& pointers,
                      llvm::ArrayRef<FrameNumber> parents) {
  return Walk(memory, catalog, census, pointers, parents).run();
}

}  // namespace corosize
