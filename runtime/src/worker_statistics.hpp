// A worker's counters, and the global queue interval that it derives from them.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace corosize::detail {

// Relaxed, and without a read-modify-write: one worker writes it, and readers infer nothing else from it.
class Counter {
 public:
  void set(std::uint64_t value) { value_.store(value, std::memory_order_relaxed); }
  void add(std::uint64_t amount = 1) { set(get() + amount); }
  std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_{0};
};

// Aims to look at the global queue every 200 us, whatever a poll costs.
class GlobalQueueInterval {
 public:
  // 0 means tuned.
  explicit GlobalQueueInterval(unsigned fixed) : tuned_(fixed == 0) { ticks_.set(tuned_ ? kInitial : fixed); }

  void record_poll(std::chrono::nanoseconds elapsed) {
    if (!tuned_) return;
    // The added nanosecond keeps the mean from decaying to zero on a coarse clock.
    mean_ += kWeight * (static_cast<double>(elapsed.count() + 1) - mean_);
    ticks_.set(static_cast<unsigned>(std::clamp(kTargetNanoseconds / mean_, 2.0, 127.0)));
  }

  unsigned ticks() const { return static_cast<unsigned>(ticks_.get()); }

 private:
  static constexpr double kTargetNanoseconds = 200'000;
  static constexpr double kWeight = 0.1;
  static constexpr unsigned kInitial = 61;

  bool tuned_;
  double mean_ = kTargetNanoseconds / kInitial;
  Counter ticks_;
};

struct WorkerStatistics {
  Counter polls, poll_nanoseconds, steals, stolen_tasks, overflows, forced_yields, sleeps;
};

}  // namespace corosize::detail
