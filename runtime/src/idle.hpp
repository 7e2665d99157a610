// How workers go to sleep and are woken. A worker is running, searching for work, or asleep.
//
// The invariant: while a queue holds a task and a worker is asleep, some worker is searching or about to be.
//   - Whoever queues a task then reads `state_`, and wakes a sleeper if nobody is searching.
//   - A searcher that gives up changes `state_`, and then looks at every queue once more.
//   - The last searcher to find work wakes a sleeper, because there may be more.
// Each access to `state_` is an acquire-release read-modify-write, even the reads. Those have one order, so either
// the producer sees the sleeper or the sleeper sees the task. Plain loads would let both miss.
//
// One sleeper also keeps time: it waits only until the earliest timer. The others wait without a limit.
// If it leaves and finds work, the third rule wakes another, which takes over as it goes back to sleep.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

#include "std_sync.hpp"

namespace corosize::detail {

template <class Sync = StdSync>
class Idle {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;
  static constexpr TimePoint kNever = TimePoint::max();

  // Call after queueing a task.
  void work_added() {
    if (!needs_searcher(add(0))) return;
    {
      const std::lock_guard lock(mutex_);
      if (!needs_searcher(add(0))) return;
      // Counted as searching from now, so that a burst of tasks does not wake every worker at once.
      add(kSearcher - kSleeper);
      ++wake_tokens_;
    }
    changed_.notify_one();
  }

  void start_searching() { add(kSearcher); }

  void stop_searching() {
    if (searchers(add(-kSearcher)) == 1) work_added();
  }

  // For a searcher that found nothing; it is searching again on return. The callbacks must take no lock.
  template <class HasWork, class NextDeadline>
  void sleep(HasWork has_work, NextDeadline next_deadline) {
    std::unique_lock lock(mutex_);
    add(kSleeper - kSearcher);
    if (!has_work()) wait(lock, next_deadline);
    if (wake_tokens_ > 0) {
      --wake_tokens_;  // its sender has already moved one sleeper to the searchers
    } else {
      add(kSearcher - kSleeper);
    }
  }

  // Has a sleeper keep time for `deadline`. Call after setting a new earliest timer.
  void watch(TimePoint deadline) {
    const std::lock_guard lock(mutex_);
    if (deadline < watched_) changed_.notify_one();
  }

  // Makes every sleep return, now and from now on.
  void stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

 private:
  static constexpr std::uint64_t kSearcher = 1;
  static constexpr std::uint64_t kSleeper = std::uint64_t{1} << 32;

  static std::uint64_t searchers(std::uint64_t state) { return state % kSleeper; }
  static bool needs_searcher(std::uint64_t state) { return searchers(state) == 0 && state >= kSleeper; }

  std::uint64_t add(std::uint64_t change) { return state_.fetch_add(change, std::memory_order_acq_rel); }

  template <class Lock, class NextDeadline>
  void wait(Lock& lock, NextDeadline next_deadline) {
    while (wake_tokens_ == 0 && !stopped_) {
      const TimePoint deadline = next_deadline();
      if (deadline >= watched_) {
        changed_.wait(lock);
        continue;
      }
      watched_ = deadline;
      const bool due = changed_.wait_until(lock, deadline) == std::cv_status::timeout;
      if (watched_ == deadline) watched_ = kNever;
      if (due) return;
    }
  }

  typename Sync::template Atomic<std::uint64_t> state_{0};
  typename Sync::Mutex mutex_;
  typename Sync::ConditionVariable changed_;
  unsigned wake_tokens_ = 0;
  TimePoint watched_ = kNever;
  bool stopped_ = false;
};

}  // namespace corosize::detail
