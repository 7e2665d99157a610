// 30 tasks of one tenant and 20 of another each wait for two naps. 10 more were aborted, and 10 have finished.
#include <corosize/corosize.hpp>

#include "wait.hpp"

using namespace std::chrono_literals;

std::atomic<int> napping;

[[gnu::noinline]] corosize::Task<> nap(std::chrono::seconds length) {
  ++napping;
  co_await corosize::sleep(length);  // nap
}

corosize::Task<> request(std::chrono::seconds length) {
  co_await corosize::when_all(nap(length), nap(length));  // request
}

int main() {
  corosize::Runtime runtime;
  std::vector<corosize::JoinHandle<void>> tasks;
  for (int i = 0; i < 70; ++i)
    tasks.push_back(runtime.spawn(request(i < 60 ? 3600s : 0s), corosize::Labels("tenant", i < 30 ? "a;\n<b>" : "other")));
  while (napping < 140) usleep(1000);
  for (int i = 50; i < 60; ++i) tasks[i].abort();
  for (int i = 50; i < 70; ++i)
    while (!tasks[i].finished()) usleep(1000);
  usleep(50000);
  wait_for_inspection();
}
