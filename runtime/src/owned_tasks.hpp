// Every unfinished task, so that shutdown finds those that are in no queue.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "corosize/detail/task_header.hpp"

namespace corosize::detail {

class OwnedTasks {
 public:
  // False once shutdown has begun.
  bool add(TaskHeader& task) {
    Shard& shard = shard_of(task);
    const std::lock_guard lock(shard.mutex);
    if (shard.closed) return false;
    task.next_owned = shard.first;
    if (shard.first) shard.first->previous_owned = &task;
    shard.first = &task;
    ++shard.size;
    return true;
  }

  void remove(TaskHeader& task) {
    Shard& shard = shard_of(task);
    const std::lock_guard lock(shard.mutex);
    (task.previous_owned ? task.previous_owned->next_owned : shard.first) = task.next_owned;
    if (task.next_owned) task.next_owned->previous_owned = task.previous_owned;
    --shard.size;
  }

  void close_and_abort_all() {
    for (Shard& shard : shards_) {
      const std::lock_guard lock(shard.mutex);
      shard.closed = true;
      for (TaskHeader* task = shard.first; task; task = task->next_owned) task->abort();
    }
  }

  std::size_t size() const {
    std::size_t total = 0;
    for (const Shard& shard : shards_) {
      const std::lock_guard lock(shard.mutex);
      total += shard.size;
    }
    return total;
  }

 private:
  struct alignas(64) Shard {
    mutable std::mutex mutex;
    TaskHeader* first = nullptr;
    std::size_t size = 0;
    bool closed = false;
  };

  // By page: tasks spawned together share a shard and its cache lines, while other threads' tasks mostly do not.
  Shard& shard_of(const TaskHeader& task) {
    return shards_[(reinterpret_cast<std::uintptr_t>(&task) >> 12) % shards_.size()];
  }

  std::array<Shard, 61> shards_;
};

}  // namespace corosize::detail
