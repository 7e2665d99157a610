// Variables that hold heap, and variables that only seem to. Each frame holds one block of 1,000 bytes.
#include <optional>
#include <vector>

#include "task.hpp"
#include "wait.hpp"

std::vector<std::vector<char>> others;

Task one_line() { std::vector<char> kept(1000); use(&kept); co_await Tick{}; use(&kept); }

Task after_reset() {
  std::vector<char> kept(1000);
  std::optional<std::vector<char>> gone(std::in_place, 7000);
  use(&kept), use(&gone);
  gone.reset();
  use(&gone);
  others.emplace_back(7000);
  co_await Tick{};
  use(&kept), use(&gone);
}

int main() {
  std::vector<Task> tasks;
  others.reserve(10);
  for (int i = 0; i < 20; ++i) tasks.emplace_back(i % 2 ? one_line() : after_reset()).handle.resume();
  wait_for_inspection();
}
