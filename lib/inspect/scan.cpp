#include "inspect/scan.h"

#include "inspect/glibc.h"

namespace corosize {
namespace {

constexpr Bytes kMaxGuard = 64 << 10;
constexpr Bytes kThreadRecord = 3 << 10;
constexpr Bytes kMaxSlack = 64;
constexpr Bytes kMaxPromise = 255 * kWord;

/// Writable memory, with the parts of the main heap joined.
std::vector<Mapping> mappingsToRead(const Memory& memory) {
  std::vector<Mapping> mappings;
  for (const Mapping& mapping : memory.mappings) {
    if (!mapping.isWritable || (mapping.path.starts_with("/dev/") && !mapping.path.starts_with("/dev/zero") &&
                                !mapping.path.starts_with("/dev/shm/")))
      continue;
    if (mapping.path == "[heap]" && !mappings.empty() && mappings.back().path == mapping.path &&
        mappings.back().end == mapping.begin) {
      mappings.back().end = mapping.end;
      mappings.back().isEmpty = mappings.back().isEmpty && mapping.isEmpty;
    } else {
      mappings.push_back(mapping);
    }
  }
  return mappings;
}

/// Another thread's stack lies just above a small guard. At its top is the thread's record, which says where that is.
bool isThreadStack(Memory& memory, const Mapping& mapping) {
  const Mapping* below = memory.mappingOf(mapping.begin - 1);
  std::array<std::uint64_t, kLeastPage / kWord> top{};
  return mapping.path.empty() && below && below->path.empty() && !below->isReadable &&
         below->end - below->begin <= kMaxGuard &&
         memory.read(mapping.end - kLeastPage, {reinterpret_cast<char*>(top.data()), kLeastPage}) &&
         llvm::is_contained(top, below->begin);
}

/// A program's variables that start as zeros follow the mapping of its file.
bool isStatic(const Memory& memory, const Mapping& mapping) {
  const Mapping* below = memory.mappingOf(mapping.begin - 1);
  return mapping.path.starts_with("/") ||
         (mapping.path.empty() && below && below->isWritable && below->path.starts_with("/") &&
          mapping.end - mapping.begin < (Bytes{1} << 20));
}

class Scanner {
 public:
  Scanner(Memory& memory, Catalog& catalog, Inspection& inspection)
      : memory_(memory), catalog_(catalog), inspection_(inspection) {}

  Census run() && {
    for (const Mapping& mapping : mappings_)
      if (!mapping.contains(memory_.inStack)) scanMapping(mapping);
    inspection_.unreadable = window_.unreadable + memory_.leftOut;
    // The memory decides: a program may hold another allocator, and still have its frames from glibc.
    if (catalog_.replacement() &&
        (census_.frames.empty() || !llvm::all_of(census_.frames, [](const Found& frame) { return frame.isBlock; })))
      inspection_.allocator = catalog_.replacement()->allocator;
    if (llvm::any_of(census_.frames, [](const Found& frame) { return frame.isDoubtful; })) dropCopies();
    dropNested();
    return std::move(census_);
  }

 private:
  void scanMapping(Mapping mapping) {
    const bool isStack = isThreadStack(memory_, mapping);
    // Of a stack, only the thread's record and its thread-local variables are read.
    if (isStack)
      mapping.begin = mapping.end - std::min(mapping.end - mapping.begin,
                                             llvm::alignTo(catalog_.threadLocalBytes() + kThreadRecord, kLeastPage));
    GlibcHeaps heaps(mapping, window_, census_.blocks);
    const std::size_t first = census_.frames.size();
    isReplacements_ = catalog_.replacement() && !isStatic(memory_, mapping) && !isStack;
    window_.slide(mapping, [&] {
      const llvm::ArrayRef<std::uint64_t> words = window_.words();
      if (census_.resident.empty() || census_.resident.back().end != window_.begin())
        census_.resident.push_back({window_.begin()});
      census_.resident.back().end = window_.end();
      for (const auto* at = words.begin(); (at = catalog_.findStart(at, words.end())) != words.end();) {
        const Address address = window_.begin() + (at - words.begin()) * kWord;
        visit(address, *at, heaps.chunkOf(address));
        const Found* frame = census_.frames.empty() ? nullptr : &census_.frames.back();
        const bool isDone = frame && frame->address == address && frame->isBlock && !catalog_.hasNested() &&
                            !catalog_.kinds()[frame->kind].coroutine.approximate;
        at += std::min<std::size_t>(isDone ? frame->size / kWord : 1, words.end() - at);
      }
      heaps.chunkOf(window_.end() - kWord);  // While their headers are at hand.
    });
    for (const auto& [begin, end] : heaps.lost)
      for (Found& frame : llvm::drop_begin(census_.frames, first))
        if (frame.address >= begin && frame.address < end && !catalog_.kinds()[frame.kind].isGcc)
          frame.isUncertain = true;
    if (census_.frames.size() != first && !isReplacements_) inspection_.lostWalks += heaps.lost.size();
  }

  void visit(Address address, std::uint64_t first, const std::optional<Chunk>& chunk) {
    if (chunk && chunk->isFree) return;
    if (const Catalog::Strand strand = catalog_.strandWith(first); strand != Catalog::Strand::None)
      return census_.strands.push_back({address, strand == Catalog::Strand::Branch});
    const std::optional<Catalog::Match> match = catalog_.match(first, window_.at(address + kWord));
    if (!match) return;
    const Catalog::Kind& kind = catalog_.kinds()[match->kind];
    const Bytes size = std::clamp<Bytes>(kind.coroutine.size, 2 * kWord, UINT32_MAX);
    const std::uint64_t index =
        kind.index.size == 0 ? 0 : window_.at(address + kind.index.offset, std::min(kind.index.size, kWord));
    // GCC counts in twos from 2, and adds 1 as it destroys a frame.
    if (kind.isGcc && kind.index.size != 0 && (index == 0 || index % 2 != 0 || index > kMaxGccIndex)) return;
    if ((chunk && !kind.coroutine.approximate && size > chunk->end - address) ||
        (!chunk && catalog_.isConstant(address)) || isInTable(address))
      return;
    // The free top of a heap passes for a block if another heap follows it at once.
    const bool mayBeTop = chunk && (chunk->end - kWord) % kLeastPage == 0 && chunk->end - address > size + kMaxSlack;
    const bool isBlock = chunk && chunk->begin == address && !mayBeTop;
    const bool isWiped =
        isBlock || (isReplacements_ && kind.coroutine.size != 0 && size <= catalog_.replacement()->wipesUpTo);
    const bool isAligned = address % std::clamp<Bytes>(kind.coroutine.align, kWord, 2 * kWord) == 0;
    const bool isDoubtful = !isBlock && (chunk || !isReplacements_ || !isAligned);
    Found frame{address,
                static_cast<std::uint32_t>(census_.pointers.size()),
                match->kind,
                static_cast<std::uint32_t>(size),
                static_cast<std::uint16_t>(index),
                0,
                match->isElided,
                isBlock,
                !(kind.isGcc && kind.index.size != 0) && (isDoubtful || !isWiped),
                isDoubtful && !match->isElided};
    for (Bytes at = 0; at + kWord <= std::min(kind.promise.size, kMaxPromise); at += kWord)
      if (const Address value = window_.at(address + kind.promise.offset + at);
          value >= mappings_.front().begin && value < mappings_.back().end && !frame.contains(value)) {
        census_.pointers.push_back(value);
        ++frame.pointers;
      }
    census_.frames.push_back(frame);
  }

  bool isInTable(Address address) const {
    const auto startsPair = [&](Address at) {
      return catalog_.mayStart(window_.at(at)) && catalog_.isPart(window_.at(at)) &&
             catalog_.isPart(window_.at(at + kWord));
    };
    return startsPair(address + 2 * kWord) ||
           (address >= window_.begin() + 2 * kWord && startsPair(address - 2 * kWord));
  }

  /// Reads it all again, for a handle or the address of a promise.
  void dropCopies() {
    llvm::DenseMap<Address, Found*> wanted;
    Address lowest = UINT64_MAX;
    Address highest = 0;
    for (Found& frame : census_.frames) {
      if (!frame.isDoubtful) continue;
      wanted[frame.address] = wanted[frame.address + catalog_.kinds()[frame.kind].promise.offset] = &frame;
      lowest = std::min(lowest, frame.address);
      highest = frame.address + frame.size;
    }
    for (const Mapping& mapping : mappings_)
      window_.slide(mapping, [&] {
        for (const std::uint64_t word : window_.words())
          if (Found* frame = word >= lowest && word < highest ? wanted.lookup(word & ~(kWord - 1)) : nullptr)
            frame->isDoubtful = false;
      });
    inspection_.copies = std::erase_if(census_.frames, [](const Found& frame) { return frame.isDoubtful; });
  }

  /// What looks like an allocation inside a frame is left over, or its bytes are counted already. An elided frame that
  /// is in no other is on a stack, or has outlasted its parent.
  void dropNested() {
    Found outer;
    auto kept = census_.frames.begin();
    for (const Found& frame : census_.frames) {
      if (!frame.isBlock && frame.isElided != outer.contains(frame.address)) continue;
      if (!frame.isElided) outer = frame;
      *kept++ = frame;
    }
    census_.frames.erase(kept, census_.frames.end());
  }

  static constexpr std::uint64_t kMaxGccIndex = 8192;

  Memory& memory_;
  Catalog& catalog_;
  Inspection& inspection_;
  const std::vector<Mapping> mappings_ = mappingsToRead(memory_);
  Window window_{memory_};
  bool isReplacements_ = false;  ///< In this mapping, what is in no chunk of glibc's may be another allocator's.
  Census census_;
};

}  // namespace

Census scan(Memory& memory, Catalog& catalog, Inspection& inspection) {
  return Scanner(memory, catalog, inspection).run();
}

}  // namespace corosize
