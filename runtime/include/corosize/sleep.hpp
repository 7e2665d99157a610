#pragma once

#include <chrono>
#include <coroutine>
#include <cstdint>

#include "corosize/detail/strand.hpp"

namespace corosize {

using Clock = std::chrono::steady_clock;

// Clock::now(), unless the current runtime simulates its clock.
Clock::time_point now() noexcept;

namespace detail {

class TimerQueue;

// A node of the timer heap. It lives in the sleeping frame, so sleeping allocates nothing.
struct Timer {
  Clock::time_point deadline;
  std::uint64_t order = 0;   // equal deadlines fire in the order that they were set
  Waiter* waiter = nullptr;  // null unless in the heap
  Timer* child = nullptr;
  Timer* next = nullptr;
  Timer* previous = nullptr;  // the parent, for a first child
};

}  // namespace detail

class [[nodiscard("sleep() does nothing until it is awaited")]] Sleep {
 public:
  explicit Sleep(Clock::time_point deadline) noexcept : timer_{deadline} {}
  Sleep(const Sleep&) = delete;
  Sleep& operator=(const Sleep&) = delete;
  ~Sleep() {
    if (queue_) cancel();
  }

  bool await_ready() const noexcept { return false; }
  bool await_suspend(std::coroutine_handle<> self);
  void await_resume() noexcept {
    queue_ = nullptr;
    detail::spend_budget();
  }

 private:
  void cancel() noexcept;

  detail::Timer timer_;
  detail::TimerQueue* queue_ = nullptr;
};

inline Sleep sleep_until(Clock::time_point deadline) noexcept { return Sleep(deadline); }

// Counts from the call. A duration too long for the clock, such as hours::max(), sleeps for ever.
template <class Rep, class Period>
Sleep sleep(std::chrono::duration<Rep, Period> duration) noexcept {
  using Seconds = std::chrono::duration<double>;
  const Clock::time_point start = now();
  if (!(Seconds(duration).count() > 0)) return Sleep(start);
  if (Seconds(duration) >= Seconds(Clock::time_point::max() - start) / 2) return Sleep(Clock::time_point::max());
  return Sleep(start + std::chrono::ceil<Clock::duration>(duration));
}

}  // namespace corosize
