// A million frames in 2 GiB: half a million sessions, each of which waits in a child.
#include <cstring>
#include <deque>

#include "task.hpp"
#include "wait.hpp"

Task child() {
  char bytes[1024];
  std::memset(bytes, 'c', sizeof bytes);
  use(bytes);
  co_await Tick{};
  use(bytes);
}

Task session() {
  char bytes[3200];
  std::memset(bytes, 's', sizeof bytes);
  use(bytes);
  co_await child();
  use(bytes);
}

int main() {
  std::deque<Task> tasks;
  while (tasks.size() < 500000) tasks.emplace_back(session()).handle.resume();
  wait_for_inspection();
}
