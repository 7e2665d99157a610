#include "worker.hpp"

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "context.hpp"
#include "corosize/budget.hpp"
#include "scheduler.hpp"

namespace corosize::detail {
namespace {

constexpr unsigned kMaxLifoPolls = 3;
constexpr unsigned kLoneTicksPerSteal = 61;

}  // namespace

bool has_budget() noexcept {
  return context.budget > 0 || !context.worker || !context.strand || context.strand->unconstrained;
}

void spend_budget() noexcept {
  if (context.budget == 0 || !context.strand || context.strand->unconstrained) return;
  if (--context.budget == 0) context.worker->count_forced_yield();
}

Worker::Worker(Scheduler& scheduler, std::size_t index, unsigned fixed_interval)
    : scheduler_(scheduler), random_(index + 1), interval_(fixed_interval) {}

void Worker::run(const std::atomic<bool>& stop) {
  const ContextScope scope(scheduler_, this);
  last_reading_ = Clock::now();
  // Relaxed: the flag carries no data, and Idle's lock orders it for a worker that sleeps.
  while (!stop.load(std::memory_order_relaxed)) {
    TaskHeader* task = next_task();
    if (!task) task = search(stop);
    if (task) tick(*task);
  }
  if (only_task_) push(*std::exchange(only_task_, nullptr));
}

TaskHeader* Worker::next_task() {
  if (only_task_) return std::exchange(only_task_, nullptr);
  if (++ticks_since_global_ >= interval_.ticks()) {
    ticks_since_global_ = 0;
    if (TaskHeader* task = scheduler_.global_queue.pop()) return task;
  }
  if (TaskHeader* task = queue_.pop()) return task;
  return take_from_global_queue();
}

// Takes this worker's share under one lock. The local queue is empty, so it cannot overflow.
TaskHeader* Worker::take_from_global_queue() {
  const std::size_t waiting = scheduler_.global_queue.size();
  if (waiting == 0) return nullptr;
  std::array<TaskHeader*, Queue::kHalf> tasks;
  const std::size_t share = std::min(waiting / scheduler_.workers.size() + 1, tasks.size());
  const std::size_t count = scheduler_.global_queue.pop(tasks.data(), share);
  for (std::size_t i = 1; i < count; ++i) push(*tasks[i]);
  // While they were in neither queue, a searcher may have given up.
  if (count > 1) scheduler_.idle.work_added();
  return count > 0 ? tasks[0] : nullptr;
}

TaskHeader* Worker::steal() {
  // A random start keeps thieves from all trying the same victim. This is a xorshift generator.
  random_ ^= random_ << 13;
  random_ ^= random_ >> 7;
  random_ ^= random_ << 17;
  const std::size_t count = scheduler_.workers.size();
  const std::size_t start = random_ % count;
  for (std::size_t i = 0; i < count; ++i) {
    Worker& victim = *scheduler_.workers[(start + i) % count];
    if (&victim == this) continue;
    if (const Queue::Stolen stolen = victim.queue_.steal_into(queue_); stolen.first) {
      statistics_.steals.add();
      statistics_.stolen_tasks.add(stolen.count);
      return stolen.first;
    }
  }
  return nullptr;
}

TaskHeader* Worker::search(const std::atomic<bool>& stop) {
  scheduler_.idle.start_searching();
  TaskHeader* task = nullptr;
  for (bool lingered = false; !stop.load(std::memory_order_relaxed); lingered = !lingered) {  // relaxed as in run()
    last_reading_ = Clock::now();
    fire_timers();
    task = queue_.pop();
    if (!task) task = take_from_global_queue();
    if (!task) task = steal();
    if (task) break;
    if (lingered || scheduler_.workers.size() == 1) {
      sleep();
    } else {
      // Nobody is woken while this worker still searches, so a burst of spawns can go on and be stolen as a batch.
      std::this_thread::yield();
    }
  }
  scheduler_.idle.stop_searching();
  last_reading_ = Clock::now();
  return task;
}

void Worker::sleep() {
  if (scheduler_.skip_to_next_timer()) return;
  statistics_.sleeps.add();
  scheduler_.idle.sleep([&] { return scheduler_.has_work(); }, [&] { return scheduler_.wake_deadline(); });
}

void Worker::tick(TaskHeader& task) {
  context.budget = kPollBudget;
  poll(task);
  for (unsigned polls = 0; lifo_; ++polls) {
    TaskHeader& next = *std::exchange(lifo_, nullptr);
    if (polls == kMaxLifoPolls || context.budget == 0) return requeue(next);
    poll(next);
  }
}

void Worker::poll(TaskHeader& task) {
  context.yielded = false;
  lifo_open_ = !scheduler_.single_threaded();
  const bool over = task.poll();

  const Clock::time_point start = std::exchange(last_reading_, Clock::now());
  const std::chrono::nanoseconds elapsed = last_reading_ - start;
  task.record_poll(elapsed);
  interval_.record_poll(elapsed);
  statistics_.polls.add();
  statistics_.poll_nanoseconds.add(elapsed.count());
  scheduler_.advance_simulated_clock();

  if (over) scheduler_.retire(task);
  lifo_open_ = false;
  const bool run_again = !over && (context.yielded || !task.try_rest());
  fire_timers();
  if (run_again) requeue(task);
}

void Worker::fire_timers() {
  const Clock::time_point now = scheduler_.simulated() ? scheduler_.now() : last_reading_;
  if (scheduler_.timers.next_deadline() <= now) scheduler_.timers.fire_due(now);
}

// The task woken last by a poll runs next, while what it was sent is still in the cache.
void Worker::schedule(TaskHeader& task) {
  TaskHeader* const queued = lifo_open_ ? std::exchange(lifo_, &task) : &task;
  if (!queued) return;
  push(*queued);
  scheduler_.idle.work_added();
}

void Worker::requeue(TaskHeader& task) {
  if (!lifo_ && queue_.empty()) {
    // A worker with one busy task never searches, so this is its chance to help the others.
    TaskHeader* other = take_from_global_queue();
    if (!other && ++lone_ticks_ % kLoneTicksPerSteal == 0) other = steal();
    only_task_ = other ? other : &task;
    if (!other) return;
  }
  push(task);
  scheduler_.idle.work_added();
}

void Worker::push(TaskHeader& task) {
  queue_.push(&task, [&](TaskHeader* const* tasks, std::size_t count) {
    statistics_.overflows.add();
    scheduler_.global_queue.push(tasks, count);
  });
}

void Worker::move_tasks_to_global_queue() {
  while (TaskHeader* task = queue_.pop()) scheduler_.global_queue.push(task);
}

WorkerMetrics Worker::metrics() const {
  return {.queue_depth = queue_.size(),
          .polls = statistics_.polls.get(),
          .steals = statistics_.steals.get(),
          .stolen_tasks = statistics_.stolen_tasks.get(),
          .overflows = statistics_.overflows.get(),
          .forced_yields = statistics_.forced_yields.get(),
          .sleeps = statistics_.sleeps.get(),
          .poll_time = std::chrono::nanoseconds(statistics_.poll_nanoseconds.get()),
          .global_queue_interval = interval_.ticks()};
}

}  // namespace corosize::detail
