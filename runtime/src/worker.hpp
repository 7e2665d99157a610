// One worker's loop. A tick is one task from a queue and the tasks that follow it through the LIFO slot.
//
// Why no ready task starves, given that every poll ends:
//   - the local queue is first-in, first-out, and a task that yields or runs out of budget goes to its back;
//   - the LIFO slot jumps that queue at most three times in a tick, and only on the tick's own budget;
//   - the global queue goes first once in every interval, however full the local queue is;
//   - timers are checked after every poll and before sleeping.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "corosize/detail/task_header.hpp"
#include "corosize/metrics.hpp"
#include "corosize/sleep.hpp"
#include "local_queue.hpp"
#include "worker_statistics.hpp"

namespace corosize::detail {

class alignas(64) Worker {
 public:
  Worker(Scheduler& scheduler, std::size_t index, unsigned fixed_interval);

  // Runs tasks on this thread until `stop` is set. Whoever sets it from another thread must also stop Idle.
  void run(const std::atomic<bool>& stop);

  // For this worker's thread only.
  void schedule(TaskHeader& task);
  void count_forced_yield() { statistics_.forced_yields.add(); }
  // Once the thread has stopped.
  void move_tasks_to_global_queue();

  bool has_stealable_work() const { return !queue_.empty(); }
  WorkerMetrics metrics() const;

 private:
  using Queue = LocalQueue<TaskHeader>;

  TaskHeader* next_task();
  TaskHeader* take_from_global_queue();
  TaskHeader* steal();
  TaskHeader* search(const std::atomic<bool>& stop);
  void sleep();
  void tick(TaskHeader& task);
  void poll(TaskHeader& task);
  void fire_timers();
  void requeue(TaskHeader& task);
  void push(TaskHeader& task);

  Queue queue_;
  Scheduler& scheduler_;
  TaskHeader* lifo_ = nullptr;
  TaskHeader* only_task_ = nullptr;  // requeued with nothing else to run; kept from thieves, as it runs next
  bool lifo_open_ = false;
  unsigned ticks_since_global_ = 0;
  unsigned lone_ticks_ = 0;
  std::uint64_t random_;
  Clock::time_point last_reading_;  // each poll starts at the last one's end, so it costs one reading of the clock
  GlobalQueueInterval interval_;
  WorkerStatistics statistics_;
};

}  // namespace corosize::detail
