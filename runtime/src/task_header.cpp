// The state machine of a task. Every change of state is an acquire-release exchange, because each one hands
// something over: the frames to the next poller, the outcome to the joiner, or the memory to whoever frees it.
// The loads before an exchange are relaxed, as they are only its first guess.
#include "corosize/detail/task_header.hpp"

#include <condition_variable>
#include <limits>
#include <mutex>
#include <thread>

#include "context.hpp"
#include "corosize/join_handle.hpp"
#include "scheduler.hpp"

namespace corosize::detail {
namespace {

constexpr auto kHandOver = std::memory_order_acq_rel;

// Applies `change` atomically and returns the state before it.
template <class Change>
std::uint8_t update(std::atomic<std::uint8_t>& state, Change change) noexcept {
  std::uint8_t old = state.load(std::memory_order_relaxed);
  while (
      !state.compare_exchange_weak(old, static_cast<std::uint8_t>(change(old)), kHandOver, std::memory_order_relaxed)) {
  }
  return old;
}

class BlockedThread final : public Waiter {
 public:
  void wake() noexcept override {
    // Notifies under the lock, because the waiting thread destroys this as soon as it has the lock.
    const std::lock_guard lock(mutex_);
    woken_ = true;
    changed_.notify_one();
  }
  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return woken_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
};

}  // namespace

std::exception_ptr make_cancellation() noexcept { return std::make_exception_ptr(TaskCancelled()); }

void TaskHeader::wake() noexcept {
  const auto old = update(state_, [](unsigned state) { return state | (state & kActive ? kNotified : kActive); });
  if (!(old & kActive)) scheduler->schedule(*this);
}

void TaskHeader::defer() noexcept { context.yielded = true; }

void TaskHeader::abort() noexcept {
  if (!(state_.fetch_or(kAborted | kActive, kHandOver) & kActive)) scheduler->schedule(*this);
}

bool TaskHeader::finished() const noexcept {
  // Acquire: the caller goes on to read the outcome.
  return state_.load(std::memory_order_acquire) & kFinished;
}

bool TaskHeader::add_joiner(Waiter& joiner) {
  // Acquire: as in finished().
  const std::uint8_t seen = state_.load(std::memory_order_acquire);
  if (seen & kFinished) return false;
  if (seen & kJoining) misuse("a JoinHandle can have only one join in progress");
  joiner_ = &joiner;
  return !(update(state_, [](unsigned state) { return state & kFinished ? state : state | kJoining; }) & kFinished);
}

void TaskHeader::remove_joiner() noexcept {
  if (!(state_.fetch_and(static_cast<std::uint8_t>(~kJoining), kHandOver) & kFinished)) return;
  // publish() may be inside the joiner's wake(), which is brief. Acquire orders the joiner's destruction after it.
  while (!(state_.load(std::memory_order_acquire) & kReleased)) std::this_thread::yield();
}

void TaskHeader::wait_blocking() {
  if (context.worker) misuse("join() would block a worker; use co_await");
  BlockedThread thread;
  if (add_joiner(thread)) thread.wait();
}

void TaskHeader::detach() noexcept {
  if (state_.fetch_or(kDetached, kHandOver) & kReleased) delete this;
}

bool TaskHeader::poll() noexcept {
  // Relaxed: the flag carries no data, and try_rest() sees an abort that this misses.
  if (state_.load(std::memory_order_relaxed) & kAborted) {
    // Destructors run under the task's labels. Its ScopedLabels also restore onto this thread as they unwind.
    Labels outer = Labels::exchange_current(std::move(labels));
    collect();
    Labels::exchange_current(std::move(outer));
    return true;
  }
  if (!metering()) return run();
  const FrameRootScope root(outermost());
  return run();
}

bool TaskHeader::try_rest() noexcept {
  constexpr unsigned kRunAgain = kNotified | kAborted;
  const auto old = update(state_, [](unsigned state) { return state & ~(state & kRunAgain ? kNotified : kActive); });
  return !(old & kRunAgain);
}

void TaskHeader::publish() noexcept {
  labels = {};
  auto old = update(state_, [](unsigned state) { return state | kFinished | (state & kJoining ? 0 : kReleased); });
  if (old & kJoining) {
    joiner_->wake();
    old = state_.fetch_or(kReleased, kHandOver);
  }
  if (old & kDetached) delete this;
}

// The figures are relaxed: only the current poller writes them, and readers infer nothing else from them.
void TaskHeader::record_poll(std::chrono::nanoseconds elapsed) noexcept {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const std::uint32_t polls = polls_.load(kRelaxed);
  if (polls != std::numeric_limits<std::uint32_t>::max()) polls_.store(polls + 1, kRelaxed);
  poll_nanoseconds_.store(poll_nanoseconds_.load(kRelaxed) + elapsed.count(), kRelaxed);
}

TaskMetrics TaskHeader::metrics() const noexcept {
  return {polls_.load(std::memory_order_relaxed),
          std::chrono::nanoseconds(poll_nanoseconds_.load(std::memory_order_relaxed))};
}

}  // namespace corosize::detail
