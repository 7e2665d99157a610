// Goes through a target's memory in pieces of a fixed size.
#pragma once

#include <cstring>

#include "inspect/memory.h"

namespace corosize {

class Window {
 public:
  explicit Window(Memory& memory) : memory_(memory) {}

  /// Shows each resident piece of `mapping` in turn.
  void slide(const Mapping& mapping, llvm::function_ref<void()> visit) {
    if (!mapping.isEmpty)
      memory_.forEachResident(mapping, [&](Address from, Address end) {
        for (; from < end; from += words_.size() * kWord) {
          begin_ = from;
          words_ = llvm::MutableArrayRef(buffer_).take_front((end - from) / kWord);
          if (words_.empty()) break;
          if (memory_.read(from, {reinterpret_cast<char*>(words_.data()), words_.size() * kWord}))
            visit();
          else
            unreadable += words_.size() * kWord;
        }
      });
    words_ = {};
  }

  Bytes unreadable = 0;

  Address begin() const { return begin_; }
  Address end() const { return begin_ + words_.size() * kWord; }
  llvm::ArrayRef<std::uint64_t> words() const { return words_; }

  /// A number of up to eight bytes, from anywhere.
  std::uint64_t at(Address address, Bytes size = kWord) const {
    std::uint64_t value = 0;
    if (address >= begin_ && address < end() && kWord <= end() - address) {
      std::memcpy(&value, reinterpret_cast<const char*>(words_.data()) + (address - begin_), kWord);
      return size == kWord ? value : value & ((std::uint64_t{1} << (8 * size)) - 1);
    }
    memory_.read(address, {reinterpret_cast<char*>(&value), size});
    return value;
  }

 private:
  static constexpr Bytes kPiece = 256 << 10;  ///< It stays in the processor's cache.

  Memory& memory_;
  std::vector<std::uint64_t> buffer_ = std::vector<std::uint64_t>(kPiece / kWord);
  llvm::MutableArrayRef<std::uint64_t> words_;
  Address begin_ = 0;
};

}  // namespace corosize
