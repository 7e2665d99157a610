// The same four programs on two executors. Each runs `operations` in all, and returns how many it saw complete.
#pragma once

#include <cstddef>

inline constexpr long kBatch = 1000;  // tasks spawned before any is joined
inline constexpr long kYielders = 100;

struct Scenarios {
  using Run = long (*)(unsigned threads, long operations);
  Run spawn_then_join;
  Run spawn_batch_then_join;
  Run yield;
  Run ping_pong;  // an operation is a round trip over two channels of capacity 1
};

extern const Scenarios on_asio;
extern const Scenarios on_corosize;

struct SleepingCost {
  std::size_t frame = 0;
  double resident = 0;  // per task, the frame and the allocator's own overhead included
};

SleepingCost measure_sleeping_tasks(long tasks);
