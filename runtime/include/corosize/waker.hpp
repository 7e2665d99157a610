// For writing awaitables that suspend a task until some outside event.
#pragma once

#include <coroutine>
#include <utility>

#include "corosize/detail/strand.hpp"

namespace corosize {

// Made in await_suspend, in place of keeping the handle: only the runtime may resume a task.
//
// A suspended task can be destroyed by an abort or a shutdown. So keep the Waker under a lock, call wake() with that
// lock held, and take the same lock to clear it in the awaiter's destructor.
class Waker {
 public:
  Waker() noexcept = default;
  explicit Waker(std::coroutine_handle<> resume_at) : waiter_(&detail::suspend_strand(resume_at)) {}
  Waker(Waker&& other) noexcept : waiter_(std::exchange(other.waiter_, nullptr)) {}
  Waker& operator=(Waker&& other) noexcept {
    waiter_ = std::exchange(other.waiter_, nullptr);
    return *this;
  }

  // From any thread. Only the first call has an effect.
  void wake() noexcept {
    if (waiter_) std::exchange(waiter_, nullptr)->wake();
  }

 private:
  detail::Waiter* waiter_ = nullptr;
};

}  // namespace corosize
