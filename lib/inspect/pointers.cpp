#include "inspect/pointers.h"

#include "inspect/reader.h"

namespace corosize {
namespace {

constexpr std::uint16_t kNoVariable = UINT16_MAX;
constexpr Bytes kMaxState = 1024;
constexpr Bytes kMaxLatch = 64;
constexpr std::size_t kMaxChildren = 64;

/// For each word of a frame, the variable that may have a pointer there. A dead variable's pointers are stale.
std::vector<std::uint16_t> variablesByWord(llvm::ArrayRef<Variable> variables, Bytes size, unsigned index) {
  std::vector<std::uint16_t> words(size / kWord, kNoVariable);
  for (const auto [number, variable] : llvm::enumerate(variables.take_front(kNoVariable)))
    if (variable.mayLiveAt(index) && canPoint(variable.type))
      for (Bytes at = variable.offset; at + kWord <= std::min(variable.offset + variable.size, size); at += kWord)
        if (words[at / kWord] == kNoVariable) words[at / kWord] = number;
  return words;
}

class StateLinker {
 public:
  StateLinker(Memory& memory, const Census& census, std::vector<FrameNumber>& parents)
      : memory_(memory), frames_(census.frames), census_(census), parents_(parents), isParent_(parents.size()) {
    for (const FrameNumber parent : parents)
      if (parent != kNoFrame) isParent_[parent] = true;
  }

  /// The state is an object in the parent's frame.
  void link(FrameNumber child, Address state) {
    const FrameNumber parent = frameAt(census_, state, child);
    if (isParent_[parent] || state == frames_[parent].address || !mayAwait(parent, child)) return;
    const Address end = std::min(state + kMaxLatch, frames_[parent].address + frames_[parent].size);
    if (llvm::is_contained(wordsIn({llvm::alignDown(state, kWord), end}), frames_[parent].address))
      parents_[child] = parent;
  }

  /// The state is a block, which `sharers` point to.
  void link(Extent state, llvm::ArrayRef<FrameNumber> sharers) {
    const auto isRoot = [&](FrameNumber frame) { return roots_[frame] == frame; };
    const auto isOtherTask = [&](FrameNumber frame) { return roots_[frame] != roots_[sharers.front()]; };
    if (state.size() > kMaxState || llvm::none_of(sharers, isRoot) || llvm::none_of(sharers, isOtherTask)) return;
    llvm::SmallVector<FrameNumber> waiting;
    for (const Address word : wordsIn(state))
      if (const FrameNumber frame = frameAt(census_, word, sharers.front());
          frame != kNoFrame && word == frames_[frame].address && !isParent_[frame] &&
          llvm::any_of(sharers, [&](FrameNumber sharer) { return roots_[sharer] == roots_[frame]; }))
        waiting.push_back(frame);
    if (waiting.size() != 1) return;
    for (const FrameNumber child : sharers)
      if (isRoot(child) && parents_[child] == kNoFrame && mayAwait(waiting.front(), child))
        parents_[child] = waiting.front();
  }

 private:
  /// Tasks of one kind are peers, such as the waiters for a lock.
  bool mayAwait(FrameNumber parent, FrameNumber child) const {
    return frames_[roots_[parent]].kind != frames_[child].kind;
  }

  llvm::SmallVector<std::uint64_t, kMaxState / kWord> wordsIn(Extent extent) const {
    llvm::SmallVector<std::uint64_t, kMaxState / kWord> words(extent.size() / kWord);
    memory_.read(extent.begin, {reinterpret_cast<char*>(words.data()), words.size() * kWord});
    return words;
  }

  Memory& memory_;
  const std::deque<Found>& frames_;
  const Census& census_;
  std::vector<FrameNumber>& parents_;
  const std::vector<FrameNumber> roots_ = rootsOf(parents_);
  std::vector<bool> isParent_;
};

}  // namespace

std::vector<FrameNumber> rootsOf(llvm::ArrayRef<FrameNumber> parents) {
  std::vector<FrameNumber> roots(parents.size(), kNoFrame);
  for (FrameNumber frame = 0; frame < parents.size(); ++frame) {
    FrameNumber top = frame;
    while (roots[top] == kNoFrame && parents[top] != kNoFrame) top = parents[top];
    const FrameNumber root = roots[top] == kNoFrame ? top : roots[top];
    for (FrameNumber at = frame; at != kNoFrame && roots[at] == kNoFrame; at = parents[at]) roots[at] = root;
  }
  return roots;
}

FramePointers findPointers(Memory& memory, Catalog& catalog, const Census& census,
                           llvm::ArrayRef<FrameNumber> parents) {
  FramePointers found{.isFrame = std::vector<bool>(census.blocks.size())};
  if (census.frames.empty()) return found;
  for (const Found& frame : census.frames)
    if (const BlockNumber block = census.blocks.find(frame.address); block != kNoBlock) found.isFrame[block] = true;
  const std::vector<FrameNumber> roots = rootsOf(parents);
  const Extent writable{census.resident.front().begin, census.resident.back().end};
  std::map<std::pair<unsigned, unsigned>, std::vector<std::uint16_t>> tables;

  // An optional that is reset keeps the pointers of its last value.
  llvm::DenseMap<const Variable*, Container> containers;
  const auto isEmptyOptional = [&](const Variable& variable, const Found& frame) {
    const auto [at, isNew] = containers.try_emplace(&variable);
    if (isNew && variable.isWhole()) at->second = containerOf(variable.type);
    return at->second.kind == Container::Optional && at->second.length(memory, frame.address + variable.offset) == 0;
  };
  const auto extentOf = [&](std::size_t number) {
    const Found& frame = census.frames[number];
    return Extent{frame.address, frame.address + llvm::alignDown(frame.size, kWord)};
  };
  const auto visit = [&](std::size_t number, Address first, llvm::ArrayRef<std::uint64_t> words) {
    const Found& frame = census.frames[number];
    const std::vector<Variable>& variables = catalog.variablesOf(frame.kind).all;
    const auto [table, isNew] = tables.try_emplace({frame.kind, frame.index});
    if (isNew) table->second = variablesByWord(variables, frame.size, frame.index);
    for (std::size_t at = 0; at < words.size(); ++at) {
      const Address word = words[at];
      if (word - writable.begin >= writable.size()) continue;
      const Bytes offset = first - frame.address + at * kWord;
      const std::uint16_t variable = table->second[offset / kWord];
      if (variable == kNoVariable || frame.contains(word)) continue;
      if (const BlockNumber block = census.blocks.find(word); block != kNoBlock && !found.isFrame[block]) {
        const bool isRepeat = !found.toHeap.empty() && found.toHeap.back().frame == number &&
                              found.toHeap.back().block == block && found.toHeap.back().variable == variable;
        if (!isRepeat && !isEmptyOptional(variables[variable], frame))
          found.toHeap.push_back({static_cast<FrameNumber>(number), block, variable,
                                  static_cast<std::uint16_t>((offset - variables[variable].offset) / kWord),
                                  static_cast<std::uint32_t>(word)});
      } else if (roots[number] == number) {
        if (const FrameNumber other = frameAt(census, word, number); other != kNoFrame && roots[other] != number)
          found.fromRoots.emplace_back(number, word);
      }
    }
  };
  Reader(memory, census.resident).read(census.frames.size(), extentOf, visit);
  std::ranges::stable_sort(found.toHeap, {}, &HeapPointer::block);
  // So far each has the low bits of its pointer.
  for (HeapPointer& pointer : found.toHeap) pointer.offset -= census.blocks.extentOf(pointer.block).begin;
  return found;
}

void linkThroughStates(Memory& memory, const Census& census, const FramePointers& pointers,
                       std::vector<FrameNumber>& parents) {
  StateLinker linker(memory, census, parents);
  for (const auto& [child, state] : pointers.fromRoots) linker.link(child, state);
  llvm::SmallVector<FrameNumber> sharers;
  for (auto at = pointers.toHeap.begin(); at != pointers.toHeap.end(); sharers.clear()) {
    const BlockNumber block = at->block;
    for (; at != pointers.toHeap.end() && at->block == block; ++at)
      if (sharers.empty() || sharers.back() != at->frame) sharers.push_back(at->frame);
    if (sharers.size() > 1 && sharers.size() <= kMaxChildren + 1) linker.link(census.blocks.extentOf(block), sharers);
  }
}

}  // namespace corosize
