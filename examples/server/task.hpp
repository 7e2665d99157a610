// A small task type, in place of Asio's, folly's or your own. corosize needs nothing special from it.
#pragma once

#include <coroutine>
#include <cstddef>
#include <exception>
#include <utility>

/// What the latest frame asked of `operator new`, so that you can check corosize's figures.
inline std::size_t lastFrameSize = 0;

class Task {
 public:
  struct promise_type {
    struct ResumeCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };
    static void* operator new(std::size_t bytes) { return ::operator new(lastFrameSize = bytes); }
    static void operator delete(void* frame) { ::operator delete(frame); }
    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }
  void start() const { handle_.resume(); }

  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) const {
    handle_.promise().caller = caller;
    return handle_;
  }
  void await_resume() const {}

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}
  std::coroutine_handle<promise_type> handle_;
};

/// Suspends a coroutine, and leaves its handle where an event loop would find it.
struct Readable : std::suspend_always {
  explicit Readable(std::coroutine_handle<>& waiter) : waiter(waiter) {}
  void await_suspend(std::coroutine_handle<> self) const { waiter = self; }
  std::coroutine_handle<>& waiter;
};
