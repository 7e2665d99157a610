// One frame is parked at each suspension of every(). It prints the line at which each stopped.
#include <string>
#include <vector>

#include "task.hpp"
#include "wait.hpp"

int stopped_on;

struct Pause {
  std::string text;
  int line;
  bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<>) { stopped_on = line; }
  int await_resume() { return getpid() != 0; }
};
[[gnu::noinline]] Pause pause_on(std::string text, int line = __builtin_LINE()) { return {text, line}; }
#define PAUSE co_await pause_on("macro", __LINE__)

Task every(int passes) {
  co_await pause_on("a");
  int sum = co_await pause_on("b");
  if (co_await pause_on("c"))
    PAUSE;
  co_await std::suspend_never{};
  for (int i = 0; i < passes; ++i) {
    sum += co_await pause_on("d");
  }
  try {
    co_await pause_on("e");
  } catch (...) {
  }
  use(&sum);
  co_await pause_on("f");
}

Task (*volatile start)(int) = every;

int main() {
  std::vector<Task> tasks;
  for (int steps = 1; steps <= 7; ++steps) {
    const Task& task = tasks.emplace_back(start(1));
    for (int step = 0; step < steps; ++step) task.handle.resume();
    std::printf("%d\n", stopped_on);
  }
  wait_for_inspection();
}
