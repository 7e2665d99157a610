// 300 sessions wait in leaf(), 200 in their second await and 50 have not started. Others finished or were cancelled.
#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include "task.hpp"
#include "wait.hpp"

Task leaf() {
  char bytes[200];
  use(bytes);
  co_await Tick{};  // leaf
  use(bytes);
}

Task session() {
  char line[2000];
  std::snprintf(line, sizeof line, "%d", getpid());
  co_await leaf();  // first
  co_await Tick{};  // second
  co_await Tick{};
}

Task (*volatile start)() = session;

std::unique_ptr<Task> after(int steps) {
  auto task = std::make_unique<Task>(start());
  for (parked = task->handle; steps-- > 0;) std::exchange(parked, {}).resume();
  return task;
}

void* copied[64];

int main() {
  std::vector<std::unique_ptr<Task>> kept, cancelled, finished;
  const auto fill = [&](int count) {
    for (int i = 0; i < count; ++i) {
      cancelled.push_back(after(1));
      cancelled.push_back(after(2));
      finished.push_back(after(4));
      kept.push_back(after(i % 5 < 3 ? 1 : 2));
    }
  };
  fill(250);
  std::thread(fill, 250).join();
  for (int i = 0; i < 50; ++i) kept.push_back(after(0));
  for (int i = 0; i < 100; ++i) cancelled.push_back(after(1));
  cancelled.clear();
  finished.clear();

  // Copies of a frame's two pointers: in a variable, in a table, and on the stack.
  const void* frame = kept.front()->handle.address();
  std::memcpy(copied, frame, 16);
  std::vector<void*> table(4000);
  for (std::size_t at = 0; at + 4 < table.size(); at += 2) std::memcpy(&table[at], frame, 16);
  alignas(16) void* local[512] = {};
  std::memcpy(local, frame, 16);
  use(local);

  auto* sparse = static_cast<char*>(mmap(nullptr, 1UL << 36, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (sparse != MAP_FAILED) sparse[1UL << 35] = 1, madvise(sparse, 1UL << 36, MADV_DONTDUMP);
  std::printf("%zu %zu\n", tally.first, tally.live);
  wait_for_inspection();
}
