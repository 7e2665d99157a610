// Cooperation. A task may complete kPollBudget runtime operations in one poll. The next one yields even if it is
// ready, so a task that always finds its input waiting cannot hold a worker for ever.
#pragma once

#include <coroutine>
#include <utility>

#include "corosize/detail/strand.hpp"
#include "corosize/task.hpp"

namespace corosize {

inline constexpr unsigned kPollBudget = 128;

struct [[nodiscard("yield_now() does nothing until it is awaited")]] YieldNow {
  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> self) const { detail::yield_strand(self); }
  void await_resume() const noexcept {}
};

struct [[nodiscard("consume_budget() does nothing until it is awaited")]] ConsumeBudget {
  bool await_ready() const noexcept { return detail::has_budget(); }
  void await_suspend(std::coroutine_handle<> self) const { detail::yield_strand(self); }
  void await_resume() const noexcept { detail::spend_budget(); }
};

// Goes to the back of the worker's queue, behind any timers that are due.
inline YieldNow yield_now() noexcept { return {}; }

// Spends one unit, and yields only if there is none left.
inline ConsumeBudget consume_budget() noexcept { return {}; }

namespace detail {

class UnconstrainedScope {
 public:
  UnconstrainedScope() : strand_(current_strand()), outer_(std::exchange(strand_.unconstrained, true)) {}
  UnconstrainedScope(const UnconstrainedScope&) = delete;
  UnconstrainedScope& operator=(const UnconstrainedScope&) = delete;
  ~UnconstrainedScope() { strand_.unconstrained = outer_; }

 private:
  Strand& strand_;
  bool outer_;
};

}  // namespace detail

// Runs `task`, and all that it awaits, without spending budget. It can then starve other tasks.
template <class T>
Task<T> unconstrained(COROSIZE_ELIDABLE_ARGUMENT Task<T> task) {
  const detail::UnconstrainedScope scope;
  if (detail::metering()) detail::record_adoption(task.handle().address());
  co_return co_await std::move(task);
}

}  // namespace corosize
