#include "inspect/strands.h"

namespace corosize {
namespace {

// These mirror runtime/include/corosize/detail/strand.hpp and runtime/src/labels.cpp.
struct Strand {
  enum Step : std::uint8_t { Resume, RunGroup };
  Address table = 0, target = 0, labels = 0;
  Step step = Resume;
  Address group = 0;  ///< Of a branch.
};
constexpr Bytes kContinuationOfGroup = kWord;
struct LabelSet {
  Address storage = 0;
  std::uint64_t count = 0, capacity = 0, references = 0;
  Address ownStorage = 0;
};

constexpr std::uint64_t kMaxLabels = 64;
constexpr Bytes kMaxText = 256;

template <class T>
T readAs(Memory& memory, Address address) {
  T value;
  return memory.read(address, {reinterpret_cast<char*>(&value), sizeof value}) ? value : T();
}

/// It is printed, so it must be beyond doubt that it is a set of labels.
LabelList readLabels(Memory& memory, Address address) {
  const auto set = readAs<LabelSet>(memory, address);
  if (set.references == 0 || set.count != set.capacity || set.storage != set.ownStorage) return {};
  const auto textAt = [&](Address at) {
    std::string words(std::min(memory.word(at), kMaxText), '\0');
    return memory.read(memory.word(at + kWord), {words.data(), words.size()}) ? words : "";
  };
  LabelList labels;
  for (std::uint64_t index = 0; index < std::min(set.count, kMaxLabels); ++index)
    labels.emplace_back(textAt(set.storage + 4 * kWord * index), textAt(set.storage + 4 * kWord * index + 2 * kWord));
  llvm::sort(labels);
  return labels;
}

}  // namespace

FrameLabels readStrands(Memory& memory, const Census& census, std::vector<FrameNumber>& parents) {
  const auto frameStartingAt = [&](Address address) {
    const FrameNumber number = frameAt(census, address);
    return number != kNoFrame && census.frames[number].address == address ? number : kNoFrame;
  };
  FrameLabels labels;
  std::map<LabelList, std::uint32_t> numbers{{{}, 0}};
  std::vector<std::pair<FrameNumber, FrameNumber>> links;
  for (const FoundStrand& found : census.strands) {
    const auto strand = readAs<Strand>(memory, found.address);
    FrameNumber top = strand.step == Strand::Resume ? frameStartingAt(strand.target)
                      : strand.step == Strand::RunGroup
                          ? frameStartingAt(memory.word(strand.target + kContinuationOfGroup))
                          : kNoFrame;
    if (top == kNoFrame) continue;
    if (strand.labels != 0) {
      const auto [at, isNew] = numbers.try_emplace(readLabels(memory, strand.labels), numbers.size());
      if (isNew) labels.lists.push_back(at->first);
      labels.ofFrame.resize(parents.size());
      labels.ofFrame[top] = at->second;
    }
    if (!found.isBranch || strand.group == 0) continue;
    while (parents[top] != kNoFrame) top = parents[top];
    const FrameNumber waiting = frameStartingAt(memory.word(strand.group + kContinuationOfGroup));
    if (waiting != kNoFrame && !census.frames[top].contains(census.frames[waiting].address))
      links.emplace_back(top, waiting);
  }
  for (const auto& [root, parent] : links) parents[root] = parent;
  return labels;
}

}  // namespace corosize
