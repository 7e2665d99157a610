#include "scheduler.hpp"

#include <algorithm>
#include <stdexcept>

#include "context.hpp"

namespace corosize::detail {
namespace {

constexpr unsigned kSingleThreadedInterval = 31;

// For a task that is in no queue and will never run.
void cancel(TaskHeader& task) noexcept {
  task.abort();
  task.poll();
  task.publish();
}

}  // namespace

Scheduler::Scheduler(const Options& options)
    : options_(options), blocking_(*this, options.max_blocking_threads, options.blocking_keep_alive) {
  if (simulated() && !single_threaded()) {
    throw std::invalid_argument("corosize: simulated_clock needs Mode::single_threaded");
  }
  if (options.max_blocking_threads == 0) throw std::invalid_argument("corosize: max_blocking_threads must not be 0");

  if (single_threaded()) {
    // Tuning depends on how long polls take, which would make the order of tasks depend on it.
    const unsigned interval = options.global_queue_interval ? options.global_queue_interval : kSingleThreadedInterval;
    workers.push_back(std::make_unique<Worker>(*this, 0, interval));
    return;
  }
  const unsigned count = options.workers ? options.workers : std::max(1U, std::thread::hardware_concurrency());
  for (unsigned i = 0; i < count; ++i) {
    workers.push_back(std::make_unique<Worker>(*this, i, options.global_queue_interval));
  }
  try {
    for (const auto& worker : workers) threads_.emplace_back([this, self = worker.get()] { self->run(stopping_); });
  } catch (...) {
    stop_workers();
    throw;
  }
}

void Scheduler::submit(Pool pool, TaskHeader& task) noexcept {
  task.scheduler = this;
  if (metering()) {
    Labels outer = Labels::exchange_current(task.labels);
    record_root(task.outermost().address());
    Labels::exchange_current(std::move(outer));
  }
  if (pool == Pool::blocking) {
    if (!blocking_.submit(task)) cancel(task);
  } else if (owned_.add(task)) {
    schedule(task);
  } else {
    cancel(task);
  }
}

void Scheduler::schedule(TaskHeader& task) noexcept {
  if (context.worker && context.scheduler == this) return context.worker->schedule(task);
  // Once the task is queued it can finish and the runtime can end, so shutdown waits for this count. Relaxed: the
  // queue's lock publishes the increment before anyone can take the task.
  outside_callers_.fetch_add(1, std::memory_order_relaxed);
  global_queue.push(&task);
  idle.work_added();
  outside_callers_.fetch_sub(1, std::memory_order_release);  // orders the uses above before the destruction
}

void Scheduler::retire(TaskHeader& task) noexcept {
  owned_.remove(task);
  task.publish();
}

void Scheduler::stop_workers() noexcept {
  stopping_.store(true, std::memory_order_relaxed);  // see Worker::run
  idle.stop();
  for (std::thread& thread : threads_) thread.join();
}

// Each unfinished frame is destroyed exactly once, because shutdown uses the same rule as running does: only the one
// who takes a task from a queue touches its frames. Aborting queues every task that was at rest. A task that another
// thread has just woken reaches the global queue a moment later. Tasks that destructors spawn are refused.
void Scheduler::shut_down() noexcept {
  if (context.scheduler == this) fatal_misuse("a Runtime cannot be destroyed by one of its own tasks");
  stop_workers();
  const ContextScope scope(*this, nullptr);
  blocking_.close();
  for (const auto& worker : workers) worker->move_tasks_to_global_queue();
  owned_.close_and_abort_all();
  for (;;) {
    while (TaskHeader* task = global_queue.pop()) {
      task->poll();
      retire(*task);
    }
    if (owned_.size() == 0) break;
    std::this_thread::yield();
  }
  // Last, because a blocking call may be waiting for something that the tasks' destructors release.
  while (TaskHeader* call = blocking_.take_unstarted()) cancel(*call);
  blocking_.join();
  while (outside_callers_.load(std::memory_order_acquire) != 0) std::this_thread::yield();  // see schedule()
}

bool Scheduler::has_work() const {
  return global_queue.size() > 0 ||
         std::any_of(workers.begin(), workers.end(), [](const auto& worker) { return worker->has_stealable_work(); });
}

Metrics Scheduler::metrics() const {
  Metrics metrics;
  for (const auto& worker : workers) metrics.workers.push_back(worker->metrics());
  metrics.global_queue_depth = global_queue.size();
  metrics.alive_tasks = owned_.size();
  blocking_.add_to(metrics);
  return metrics;
}

Clock::time_point Scheduler::now() const {
  return simulated() ? simulated_now_.load(std::memory_order_relaxed) : Clock::now();  // see set_simulated_clock
}

bool Scheduler::skip_to_next_timer() {
  const Clock::time_point deadline = timers.next_deadline();
  // Blocking calls take no simulated time. One that has just ended has already queued its joiner.
  if (!simulated() || deadline == Clock::time_point::max() || blocking_.busy() || has_work()) return false;
  set_simulated_clock(std::max(now(), deadline));
  return true;
}

Clock::time_point Scheduler::wake_deadline() const {
  const Clock::time_point deadline = timers.next_deadline();
  if (!simulated() || deadline == Clock::time_point::max()) return deadline;
  // The jump waits for a blocking call, which wakes nobody if it is detached.
  return Clock::now() + std::chrono::milliseconds(1);
}

}  // namespace corosize::detail
