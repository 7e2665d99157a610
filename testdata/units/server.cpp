// Prints, for each entry point: its own frame, the most frame bytes alive at once, and the number of allocations.
#include <cstdio>

#include "units.hpp"

static Task step() { co_await Tick{}; }  // storage.cpp has another.

struct Timed {  // A wrapper that is not itself a task.
  Task task;
  bool await_ready() { return false; }
  auto await_suspend(std::coroutine_handle<> parent) { return task.await_suspend(parent); }
  void await_resume() {}
};
[[gnu::noinline]] Task both(Task first, Task second) { co_await first; co_await second; }

Task forwarded() { co_await route_lookup(); co_await step(); }
Task wrapped() { co_await Timed{load_row()}; }
Task held() { Task index = load_index(); co_await load_row(); co_await index; }
Task combined() { co_await both(load_index(), load_index()); }
Task scanning() { Rows rows = scan_rows(); while (rows.next()) co_await Tick{}; co_await load_index(); }

#define MEASURE(call) \
  tally = {}; run(call); std::printf("%s %zu %zu %zu\n", #call, tally.first, tally.peak, tally.allocations)

int main() {
  MEASURE(forwarded());
  MEASURE(wrapped());
  MEASURE(held());
  MEASURE(combined());
  MEASURE(scanning());
}
