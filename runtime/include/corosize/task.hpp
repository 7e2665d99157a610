// A lazy coroutine: it starts when it is awaited, spawned or given to block_on.
#pragma once

#include <coroutine>
#include <exception>
#include <type_traits>
#include <utility>

#include "corosize/detail/outcome.hpp"
#include "corosize/detail/strand.hpp"
#include "corosize/frame_meter.hpp"

#if __has_cpp_attribute(clang::coro_await_elidable) && __has_cpp_attribute(clang::coro_await_elidable_argument)
#define COROSIZE_ELIDABLE [[clang::coro_await_elidable]]
#define COROSIZE_ELIDABLE_ARGUMENT [[clang::coro_await_elidable_argument]]
#else
#define COROSIZE_ELIDABLE
#define COROSIZE_ELIDABLE_ARGUMENT
#endif

namespace corosize {
namespace detail {

// Throws std::logic_error.
[[noreturn]] void misuse(const char* message);

struct FinalAwaiter {
  bool await_ready() const noexcept { return false; }
  template <class Promise>
  std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> self) const noexcept {
    if (const std::coroutine_handle<> continuation = self.promise().continuation) return transfer(continuation);
    finish_strand(self);
    return std::noop_coroutine();
  }
  void await_resume() const noexcept {}
};

template <class T>
struct PromiseResult {
  Outcome<T> outcome;

  template <class Value = T>
    requires std::is_convertible_v<Value&&, T>
  void return_value(Value&& value) {
    outcome.value.emplace(std::forward<Value>(value));
  }
};

template <>
struct PromiseResult<void> {
  Outcome<void> outcome;

  void return_void() const noexcept {}
};

}  // namespace detail

template <class T = void>
class [[nodiscard("a Task does nothing until it is awaited or spawned")]] COROSIZE_ELIDABLE Task {
  static_assert(!std::is_reference_v<T>, "a Task cannot return a reference: use a pointer or std::reference_wrapper");

 public:
  struct promise_type : MeteredFrame, detail::PromiseResult<T> {
    std::coroutine_handle<> continuation;

    // Declared, so that the coroutine's arguments are never tried as an aggregate initialiser.
    promise_type() = default;
    Task get_return_object() noexcept { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    detail::FinalAwaiter final_suspend() const noexcept { return {}; }
    void unhandled_exception() noexcept { this->outcome.error = std::current_exception(); }
  };
  class Awaiter;

  Task() noexcept = default;
  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Task& operator=(Task&& other) noexcept {
    Task replaced(std::move(other));
    std::swap(frame_, replaced.frame_);
    return *this;
  }
  ~Task() {
    if (frame_) frame_.destroy();
  }

  // Null once the task has been moved from or awaited.
  std::coroutine_handle<promise_type> handle() const noexcept { return frame_; }

  // Awaiting consumes the task, so that a started frame never outlives the coroutine that waits for it.
  Awaiter operator co_await() {
    if (!frame_) detail::misuse("awaited a Task that is empty, moved from or already awaited");
    return Awaiter(std::move(*this));
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> frame) noexcept : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

template <class T>
class Task<T>::Awaiter {
 public:
  explicit Awaiter(Task&& task) noexcept : task_(std::move(task)) {}

  bool await_ready() const noexcept { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) const noexcept {
    task_.frame_.promise().continuation = caller;
    return detail::transfer(task_.frame_);
  }
  T await_resume() const { return task_.frame_.promise().outcome.take(); }

 private:
  Task task_;
};

}  // namespace corosize
