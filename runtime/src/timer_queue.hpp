// Pending timers, in a pairing heap whose nodes live in the sleeping frames.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "corosize/sleep.hpp"

namespace corosize::detail {

class TimerQueue {
 public:
  // True if it is now the earliest.
  bool add(Timer& timer, Waiter& waiter);
  // Does nothing if it has fired.
  void remove(Timer& timer);
  void fire_due(Clock::time_point now);

  // Relaxed: the lock guards the heap, and a sleeper reads this under the lock that Idle::watch takes after a change.
  Clock::time_point next_deadline() const { return next_deadline_.load(std::memory_order_relaxed); }

 private:
  void set_root(Timer* root);

  std::mutex mutex_;
  Timer* root_ = nullptr;
  std::uint64_t added_ = 0;
  // Every worker reads this after every poll, so it has a cache line to itself.
  alignas(64) std::atomic<Clock::time_point> next_deadline_{Clock::time_point::max()};
};

}  // namespace corosize::detail
