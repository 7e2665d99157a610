// A worker's bounded first-in, first-out queue. Only the owner adds. Anyone takes, by reading slots and then
// claiming them with one exchange on `head_`; if that fails, what was read is dropped. Indices never wrap.
//
// Slots are relaxed atomics, because a thief that is about to lose may read one while the owner reuses it.
// `tail_` is released by the owner and acquired by thieves: it publishes the slots and what they point to.
// `head_` is released by takers and acquired by the owner: a slot is reused only after its taker has read it.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "std_sync.hpp"

namespace corosize::detail {

template <class Item, std::size_t Capacity = 256, class Sync = StdSync>
class LocalQueue {
  static_assert(Capacity >= 2 && (Capacity & (Capacity - 1)) == 0, "the capacity must be a power of two");

 public:
  static constexpr std::size_t kHalf = Capacity / 2;

  struct Stolen {
    Item* first = nullptr;  // to run now; the others are in the thief's queue
    std::size_t count = 0;
  };

  // Owner only. If the queue is full, calls overflow(items, count) with its older half followed by `item`.
  template <class Overflow>
  void push(Item* item, Overflow&& overflow) {
    const std::uint64_t tail = tail_.load(std::memory_order_relaxed);  // only this thread writes it
    std::uint64_t head = head_.load(std::memory_order_acquire);
    while (tail - head >= Capacity) {
      if (!claim(head, kHalf)) continue;
      // Reading after the claim is safe here, as nobody else writes slots.
      std::array<Item*, kHalf + 1> items;
      for (std::size_t i = 0; i < kHalf; ++i) items[i] = slot(head + i).load(std::memory_order_relaxed);
      items[kHalf] = item;
      overflow(items.data(), items.size());
      return;
    }
    slot(tail).store(item, std::memory_order_relaxed);
    tail_.store(tail + 1, std::memory_order_release);
  }

  // Owner only.
  Item* pop() {
    const std::uint64_t tail = tail_.load(std::memory_order_relaxed);  // only this thread writes it
    std::uint64_t head = head_.load(std::memory_order_acquire);
    while (head != tail) {
      if (claim(head, 1)) return slot(head).load(std::memory_order_relaxed);
    }
    return nullptr;
  }

  // Takes half of this queue, rounded up. The caller owns `thief`, which must be empty.
  Stolen steal_into(LocalQueue& thief) {
    const std::uint64_t thief_tail = thief.tail_.load(std::memory_order_relaxed);  // only this thread writes it
    // Acquire also orders the load of `tail_` after this one, so that it is never behind.
    std::uint64_t head = head_.load(std::memory_order_acquire);
    for (;;) {
      const std::uint64_t available = tail_.load(std::memory_order_acquire) - head;
      if (available == 0) return {};
      if (available > Capacity) {  // `head` is stale
        head = head_.load(std::memory_order_acquire);
        continue;
      }
      const std::uint64_t count = available - available / 2;
      Item* const first = slot(head).load(std::memory_order_relaxed);
      for (std::uint64_t i = 1; i < count; ++i) {
        thief.slot(thief_tail + i - 1).store(slot(head + i).load(std::memory_order_relaxed), std::memory_order_relaxed);
      }
      if (!claim(head, count)) continue;
      if (count > 1) thief.tail_.store(thief_tail + count - 1, std::memory_order_release);
      return {first, static_cast<std::size_t>(count)};
    }
  }

  // Any thread. May count items that have just been taken, but misses none that was pushed before the call.
  std::size_t size() const {
    const std::uint64_t head = head_.load(std::memory_order_acquire);  // before `tail_`, as in steal_into
    const std::uint64_t count = tail_.load(std::memory_order_acquire) - head;
    return count < Capacity ? static_cast<std::size_t>(count) : Capacity;
  }
  bool empty() const { return size() == 0; }

 private:
  template <class T>
  using Atomic = typename Sync::template Atomic<T>;

  Atomic<Item*>& slot(std::uint64_t index) { return slots_[index % Capacity]; }

  // On failure, `head` becomes the current value.
  bool claim(std::uint64_t& head, std::uint64_t count) {
    return head_.compare_exchange_strong(head, head + count, std::memory_order_acq_rel, std::memory_order_acquire);
  }

  Atomic<std::uint64_t> head_{0};
  Atomic<std::uint64_t> tail_{0};
  std::array<Atomic<Item*>, Capacity> slots_{};
};

}  // namespace corosize::detail
