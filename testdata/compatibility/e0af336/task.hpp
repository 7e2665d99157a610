// A minimal lazy task for the cases in this folder. It counts its own frame
// allocations, so a case can print the truth that a report must match.
#pragma once
#include <coroutine>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <utility>

#if defined(ELIDABLE) && __has_cpp_attribute(clang::coro_await_elidable)
#define TASK_ATTRIBUTE [[clang::coro_await_elidable]]
#else
#define TASK_ATTRIBUTE
#endif

struct Tally {
  std::size_t first = 0, allocations = 0, live = 0, peak = 0;
};
inline Tally tally;
inline std::coroutine_handle<> parked;

struct TASK_ATTRIBUTE Task {
  struct promise_type {
    std::coroutine_handle<> parent = std::noop_coroutine();

    [[gnu::noinline]] static void* operator new(std::size_t bytes) {
      if (tally.allocations++ == 0) tally.first = bytes;
      if ((tally.live += bytes) > tally.peak) tally.peak = tally.live;
      return std::aligned_alloc(64, (bytes + 63) / 64 * 64);
    }
    [[gnu::noinline]] static void operator delete(void* frame, std::size_t bytes) {
      tally.live -= bytes;
      std::free(frame);
    }
    struct Finish {
      bool await_ready() noexcept { return false; }
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().parent;
      }
      void await_resume() noexcept {}
    };
    Task get_return_object() { return Task{std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Finish final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };

  std::coroutine_handle<promise_type> handle;
  explicit Task(std::coroutine_handle<promise_type> h) : handle(h) {}
  Task(Task&& other) noexcept : handle(std::exchange(other.handle, {})) {}
  ~Task() {
    if (handle) handle.destroy();
  }
  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> parent) {
    handle.promise().parent = parent;
    return handle;
  }
  void await_resume() {}
};

// Suspends until run() resumes it.
struct Tick {
  bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> self) { parked = self; }
  void await_resume() {}
};

[[gnu::noinline]] inline void run(const Task& task) {
  for (parked = task.handle; parked;) std::exchange(parked, {}).resume();
}
