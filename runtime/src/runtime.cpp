// The public entry points that need the scheduler.
#include "corosize/runtime.hpp"

#include "context.hpp"
#include "corosize/sleep.hpp"
#include "scheduler.hpp"

namespace corosize {
namespace detail {

Scheduler& current_scheduler() {
  if (!context.scheduler) misuse("there is no runtime on this thread; use Runtime::spawn or Runtime::block_on");
  return *context.scheduler;
}

void submit(Scheduler& scheduler, Pool pool, TaskHeader& task) noexcept { scheduler.submit(pool, task); }

namespace {

struct StopFlag final : Waiter {
  // Relaxed: the task finishes on the thread that reads this.
  void wake() noexcept override { set.store(true, std::memory_order_relaxed); }
  std::atomic<bool> set{false};
};

}  // namespace
}  // namespace detail

Runtime::Runtime(const Options& options) : scheduler_(std::make_unique<detail::Scheduler>(options)) {}

Runtime::~Runtime() { scheduler_->shut_down(); }

Metrics Runtime::metrics() const { return scheduler_->metrics(); }

Runtime::BlockingScope::BlockingScope(detail::Scheduler& scheduler) : scheduler_(scheduler) {
  if (detail::context.worker) detail::misuse("block_on would block a worker; use co_await");
  // Acquire here and release below pass the worker's state from one calling thread to the next.
  if (scheduler.single_threaded() && scheduler.driven.exchange(true, std::memory_order_acquire)) {
    detail::misuse("a single-threaded Runtime can be in only one block_on at a time");
  }
}

Runtime::BlockingScope::~BlockingScope() {
  if (scheduler_.single_threaded()) scheduler_.driven.store(false, std::memory_order_release);
}

void Runtime::BlockingScope::wait(detail::TaskHeader& task) const {
  if (!scheduler_.single_threaded()) return task.wait_blocking();
  detail::StopFlag finished;
  if (task.add_joiner(finished)) scheduler_.workers.front()->run(finished.set);
}

Clock::time_point now() noexcept { return detail::context.scheduler ? detail::context.scheduler->now() : Clock::now(); }

bool Sleep::await_suspend(std::coroutine_handle<> self) {
  detail::Strand& strand = detail::suspend_strand(self);
  detail::Scheduler& scheduler = detail::current_scheduler();
  if (timer_.deadline <= scheduler.now()) {
    if (detail::has_budget()) return false;
    strand.defer();
    return true;
  }
  queue_ = &scheduler.timers;
  if (queue_->add(timer_, strand)) scheduler.idle.watch(timer_.deadline);
  return true;
}

void Sleep::cancel() noexcept { queue_->remove(timer_); }

}  // namespace corosize
