// A lazy task through which results and exceptions pass, and a driver that also cancels it at each suspension.
#pragma once
#include <optional>

#include "generated.hpp"

template <class T>
struct JobResult {
  std::optional<T> value;
  void return_value(T given) { value.emplace(std::move(given)); }
  T take() { return std::move(*value); }
};
template <>
struct JobResult<void> {
  void return_void() {}
  void take() {}
};

template <class T>
struct TASK_ATTRIBUTE Job {
  struct promise_type : JobResult<T> {
    std::coroutine_handle<> parent = std::noop_coroutine();
    std::exception_ptr error;

    static void* operator new(std::size_t bytes) { return Task::promise_type::operator new(bytes); }
    static void operator delete(void* frame, std::size_t bytes) { Task::promise_type::operator delete(frame, bytes); }
    struct Finish : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().parent;
      }
    };
    Job get_return_object() { return Job{std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Finish final_suspend() noexcept { return {}; }
    void unhandled_exception() { error = std::current_exception(); }
  };

  std::coroutine_handle<promise_type> handle;
  explicit Job(std::coroutine_handle<promise_type> h) : handle(h) {}
  Job(Job&& other) noexcept : handle(std::exchange(other.handle, {})) {}
  ~Job() {
    if (handle) handle.destroy();
  }
  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> parent) {
    handle.promise().parent = parent;
    return handle;
  }
  T await_resume() {
    if (handle.promise().error) std::rethrow_exception(handle.promise().error);
    return handle.promise().take();
  }
};

// It must be built where it stays.
struct Receipt {
  const Receipt* self = this;
  int value;
  OPAQUE explicit Receipt(Letter letter) : value(peek(letter.bytes)) {}
  ~Receipt() { emit(check()); }
  int check() const { return self == this ? value : -1; }
};

[[gnu::noinline]] inline Job<int> deliver(Block block) {
  const Noisy open(1);
  co_await Tick{};
  fail(digest(block) % 7 == 0);
  co_return digest(block) % 100;
}

// It keeps only a reference, so its argument must stay in the caller.
[[gnu::noinline]] inline Job<void> inspect(const Block& block) {
  co_await Tick{};
  emit(digest(block));
}

// Returns whether the job ended within so many resumptions.
template <class T>
bool runFor(Job<T> job, int steps) {
  for (parked = job.handle; parked && steps-- > 0;) std::exchange(parked, {}).resume();
  if (parked) return std::puts("cancelled") < 0;
  try {
    if constexpr (std::is_void_v<T>)
      job.await_resume();
    else
      std::printf("result %d\n", job.await_resume());
  } catch (int) {
    std::puts("threw");
  }
  return true;
}

template <class T>
void drive(const char* name, Job<T> (*volatile coroutine)(int)) {
  running = name;
  for (int n = 0; n < 4; ++n)
    for (int steps = 0, ended = false; !ended; steps += 1 + steps / 8) {
      std::printf("%s(%d) for %d steps\n", name, n, steps);
      tally = {};
      suspended = 0;
      ended = runFor(coroutine(n), steps);
      if (tally.live != 0) std::puts("a frame has leaked");
    }
  std::fprintf(stderr, "size %s %zu\n", name, tally.first);
}
