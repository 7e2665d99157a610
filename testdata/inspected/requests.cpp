// Connections that answer requests and then wait. It prints its own counts.
#include <cstring>
#include <optional>

#include "task.hpp"
#include "wait.hpp"

long steps = 0, answers = 0;

Task step() {
  ++steps;
  co_await Tick{};
}

Task answer(int request) {
  ++answers;
  for (int i = 0; i < 3; ++i) {
    if (request % 2 == 0) continue;
    co_await step();
  }
}

Task serve(int id) {
  for (int request = 0; request < 20; ++request) {
    if (id == 0 && request == 7) {
      char dump[6000];
      use(dump);
      co_await Tick{};  // seldom
      use(dump);
    }
    {
      char reply[2000];
      use(reply);
      co_await answer(request);  // often
      use(reply);
    }
  }
  co_await std::suspend_always{};  // idle
}

Task unused() {
  char large[9000];
  use(large);
  large[0] = 1;
  co_await Tick{};
}

int main(int count, char**) {
  static std::optional<Task> tasks[200];
  if (count > 5) run(unused());
  for (int id = 0; id < 200; ++id) run(tasks[id].emplace(serve(id)));
  std::printf("%ld %ld %zu %zu\n", steps, answers, tally.allocations, tally.live);
  if (count == 1) wait_for_inspection();
}
