// Threads for calls that block. They start on demand and end after a time without work.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <thread>

#include "corosize/detail/task_header.hpp"
#include "corosize/metrics.hpp"
#include "global_queue.hpp"

namespace corosize::detail {

class BlockingPool {
 public:
  BlockingPool(Scheduler& scheduler, std::size_t max_threads, std::chrono::milliseconds keep_alive)
      : scheduler_(scheduler), max_threads_(max_threads), keep_alive_(keep_alive) {}

  // False if the call will never run: the pool is closed, or has no thread and cannot start one.
  bool submit(TaskHeader& call) noexcept;
  // Starts no more calls. take_unstarted() then gives those that are left.
  void close();
  TaskHeader* take_unstarted() { return queue_.pop(); }
  void join();

  bool busy() const;
  void add_to(Metrics& metrics) const;

 private:
  using Threads = std::list<std::thread>;

  bool start_thread() noexcept;
  void serve(Threads::iterator self);

  Scheduler& scheduler_;
  const std::size_t max_threads_;
  const std::chrono::milliseconds keep_alive_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  GlobalQueue queue_;
  Threads threads_;
  std::thread last_retired_;  // a thread cannot join itself, so the next to retire does, or join()
  std::size_t running_ = 0;
  bool closed_ = false;
};

}  // namespace corosize::detail
