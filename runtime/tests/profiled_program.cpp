// The subject of profiler_test.cpp. Its tasks move between workers until it reads a byte, then all suspend; it ends
// with its input. Task N has the labels task=N and document=doc-N, and for part of each poll thread=TID.
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <string>

#include "corosize/corosize.hpp"

namespace {

std::atomic<bool> paused = false;

corosize::Task<> work(int id) {
  const corosize::ScopedLabels document("document", "doc-" + std::to_string(id));
  for (int step = id; !paused; ++step) {
    {
      const corosize::ScopedLabels thread("thread", std::to_string(gettid()));
      for (int i = 0; i < 50 && !paused; ++i) {
      }
    }
    if (step % 16 == 0) co_await corosize::sleep(std::chrono::microseconds(50));
    co_await corosize::yield_now();
  }
  co_await corosize::sleep(std::chrono::hours::max());
}

}  // namespace

int main() {
  corosize::Runtime runtime({.workers = 2});
  for (int id = 0; id < 8; ++id) runtime.spawn(work(id), {"task", std::to_string(id)});
  std::puts("ready");
  std::fflush(stdout);
  while (std::getchar() != EOF) paused = true;
}
