// The runtime that comes with corosize. It cancels a task by destroying its frames.
#include <corosize/corosize.hpp>

#include "trace.hpp"

template <class T>
using Task = corosize::Task<T>;

inline corosize::JoinHandle<int>* running;
void cancel_task() { running->abort(); }

inline Task<void> wait_once() {
  if (stop_here()) cancel_task();
  co_await corosize::yield_now();
}

inline Task<int> twice(int n) {
  co_await wait_once();
  co_return 2 * n;
}

inline Task<int> split_listed(int n) {
  auto [sender, receiver] = corosize::bounded_channel<int>(1);
  co_await wait_once();
  if (n > 0) {
    char bytes[2000];
    fill(bytes, n);
    step("before yield_now");
    co_await corosize::yield_now();
    step("before consume_budget");
    for (int unit = 0; unit < 200; ++unit) co_await corosize::consume_budget();
    step("before sleep");
    co_await corosize::sleep(std::chrono::seconds(1));
    step("before send");
    co_await sender.send(n);
    step("before receive");
    n += *co_await receiver.receive();
    step("before the join");
    n += co_await corosize::spawn(twice(n));
    step("before when_all");
    n += std::get<1>(co_await corosize::when_all(twice(1), twice(2)));
    step(bytes);
  }
  co_await wait_once();
  co_return n;
}

inline Task<void> supervise(Task<int> task) {
  corosize::JoinHandle<int> handle = corosize::spawn(std::move(task));
  running = &handle;
  try {
    print_end(nullptr, co_await handle);
  } catch (...) {
    print_end(std::current_exception(), 0);
  }
}

inline void run_task(Task<int> task) {
  corosize::Runtime({.mode = corosize::Mode::single_threaded, .simulated_clock = true})
      .block_on(supervise(std::move(task)));
}
