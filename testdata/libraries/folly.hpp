// folly::coro, on an executor that the test turns by hand.
#include <folly/coro/Baton.h>
#include <folly/coro/CurrentExecutor.h>
#include <folly/coro/Task.h>
#include <folly/executors/ManualExecutor.h>

#include "trace.hpp"

template <class T>
using Task = folly::coro::Task<T>;

inline folly::ManualExecutor* executor;
inline folly::CancellationSource cancellation;
void cancel_task() { cancellation.requestCancellation(); }

inline Task<void> wait_once() {
  if (stop_here()) co_await std::suspend_always{};
  co_await folly::coro::co_reschedule_on_current_executor;
  co_await folly::coro::co_safe_point;
}

inline Task<int> split_listed(int n) {
  co_await wait_once();
  if (n > 0) {
    char bytes[2000];
    fill(bytes, n);
    step(co_await folly::coro::co_current_executor == executor ? "the same executor" : "another executor");
    co_await folly::coro::co_reschedule_on_current_executor;
    folly::coro::Baton baton;
    executor->add([&] { baton.post(); });
    step("before the baton");
    co_await baton;
    co_await wait_once();
    step(bytes);
  }
  co_await wait_once();
  co_return n;
}

// folly has no way to drop a task that has started, so it is awaited by a coroutine that the test can destroy.
struct Root {
  struct promise_type {
    Root get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { print_end(std::current_exception(), 0); }
  };
  std::coroutine_handle<> handle;
};

inline Root supervise(Task<int> task) {
  auto bound = co_withExecutor(executor, folly::coro::co_withCancellation(cancellation.getToken(), std::move(task)));
  print_end(nullptr, co_await std::move(bound));
}

inline void run_task(Task<int> task) {
  folly::ManualExecutor own;
  executor = &own;
  cancellation = {};
  const Root root = supervise(std::move(task));
  own.drain();
  root.handle.destroy();
}
