// What the workers of one runtime share, and how it starts and ends.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <thread>
#include <vector>

#include "blocking_pool.hpp"
#include "corosize/runtime.hpp"
#include "global_queue.hpp"
#include "idle.hpp"
#include "owned_tasks.hpp"
#include "timer_queue.hpp"
#include "worker.hpp"

namespace corosize::detail {

class Scheduler {
 public:
  explicit Scheduler(const Options& options);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  void submit(Pool pool, TaskHeader& task) noexcept;
  // For whoever made the task active.
  void schedule(TaskHeader& task) noexcept;
  // For whoever finished it.
  void retire(TaskHeader& task) noexcept;
  void shut_down() noexcept;

  bool has_work() const;
  Metrics metrics() const;
  bool single_threaded() const { return options_.mode == Mode::single_threaded; }

  bool simulated() const { return options_.simulated_clock; }
  Clock::time_point now() const;
  void advance_simulated_clock() {
    if (simulated()) set_simulated_clock(now() + std::chrono::microseconds(1));
  }
  // True if a simulated clock had a timer to jump to, so that there is no need to sleep.
  bool skip_to_next_timer();
  // When a sleeping worker must wake, on the real clock.
  Clock::time_point wake_deadline() const;

  std::vector<std::unique_ptr<Worker>> workers;
  std::atomic<bool> driven{false};  // a thread is inside a single-threaded block_on
  alignas(64) GlobalQueue global_queue;
  alignas(64) Idle<> idle;
  alignas(64) TimerQueue timers;

 private:
  // Relaxed: only the one worker writes it, and it carries no other data.
  void set_simulated_clock(Clock::time_point time) { simulated_now_.store(time, std::memory_order_relaxed); }
  void stop_workers() noexcept;

  const Options options_;
  std::atomic<bool> stopping_{false};
  std::atomic<Clock::time_point> simulated_now_{};
  std::vector<std::thread> threads_;
  OwnedTasks owned_;
  std::atomic<std::size_t> outside_callers_{0};
  BlockingPool blocking_;
};

}  // namespace corosize::detail
