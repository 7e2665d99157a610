// The unbounded queue that takes tasks from other threads, and the overflow of local queues.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <mutex>

#include "corosize/detail/task_header.hpp"

namespace corosize::detail {

class GlobalQueue {
 public:
  void push(TaskHeader* const* tasks, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) tasks[i]->next_queued = i + 1 < count ? tasks[i + 1] : nullptr;
    const std::lock_guard lock(mutex_);
    (last_ ? last_->next_queued : first_) = tasks[0];
    last_ = tasks[count - 1];
    size_.store(size() + count, std::memory_order_relaxed);
  }
  void push(TaskHeader* task) { push(&task, 1); }

  // Returns how many were written to `tasks`.
  std::size_t pop(TaskHeader** tasks, std::size_t limit) {
    if (size() == 0) return 0;
    const std::lock_guard lock(mutex_);
    const std::size_t count = std::min(limit, size());
    for (std::size_t i = 0; i < count; ++i) tasks[i] = std::exchange(first_, first_->next_queued);
    if (!first_) last_ = nullptr;
    size_.store(size() - count, std::memory_order_relaxed);
    return count;
  }
  TaskHeader* pop() {
    TaskHeader* task = nullptr;
    pop(&task, 1);
    return task;
  }

  // Relaxed: the lock guards the tasks, and Idle orders a sleeper's last look after any push that did not wake it.
  std::size_t size() const { return size_.load(std::memory_order_relaxed); }

 private:
  std::mutex mutex_;
  TaskHeader* first_ = nullptr;
  TaskHeader* last_ = nullptr;
  std::atomic<std::size_t> size_{0};
};

}  // namespace corosize::detail
