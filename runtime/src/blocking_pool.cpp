#include "blocking_pool.hpp"

#include <exception>
#include <utility>

#include "context.hpp"

namespace corosize::detail {

bool BlockingPool::submit(TaskHeader& call) noexcept {
  const std::lock_guard lock(mutex_);
  if (closed_) return false;
  const bool all_taken = running_ + queue_.size() >= threads_.size();
  // If the system refuses a thread, the call can still wait for one of those that exist.
  if (all_taken && threads_.size() < max_threads_ && !start_thread() && threads_.empty()) return false;
  queue_.push(&call);
  changed_.notify_one();
  return true;
}

bool BlockingPool::start_thread() noexcept {
  try {
    Threads added(1);
    added.front() = std::thread([this, self = added.begin()] { serve(self); });
    threads_.splice(threads_.end(), added);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void BlockingPool::serve(Threads::iterator self) {
  const ContextScope scope(scheduler_, nullptr);
  std::unique_lock lock(mutex_);
  while (changed_.wait_for(lock, keep_alive_, [&] { return closed_ || queue_.size() > 0; })) {
    if (closed_) return;
    TaskHeader& call = *queue_.pop();
    ++running_;
    lock.unlock();
    const auto start = std::chrono::steady_clock::now();
    call.poll();  // its coroutine never suspends, so one poll finishes it
    call.record_poll(std::chrono::steady_clock::now() - start);
    call.publish();
    lock.lock();
    --running_;
  }
  std::thread previous = std::exchange(last_retired_, std::move(*self));
  threads_.erase(self);
  lock.unlock();
  if (previous.joinable()) previous.join();
}

void BlockingPool::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

// Needs no lock: after close(), no thread starts or retires.
void BlockingPool::join() {
  for (std::thread& thread : threads_) thread.join();
  if (last_retired_.joinable()) last_retired_.join();
}

bool BlockingPool::busy() const {
  const std::lock_guard lock(mutex_);
  return running_ + queue_.size() > 0;
}

void BlockingPool::add_to(Metrics& metrics) const {
  const std::lock_guard lock(mutex_);
  metrics.blocking_threads = threads_.size();
  metrics.blocking_queue_depth = queue_.size();
}

}  // namespace corosize::detail
