#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace corosize {

struct TaskMetrics {
  std::uint32_t polls = 0;  // stops at its maximum
  std::chrono::nanoseconds poll_time{};
};

struct WorkerMetrics {
  std::size_t queue_depth = 0;  // without the LIFO slot
  std::uint64_t polls = 0;
  std::uint64_t steals = 0;
  std::uint64_t stolen_tasks = 0;
  std::uint64_t overflows = 0;
  std::uint64_t forced_yields = 0;
  std::uint64_t sleeps = 0;
  std::chrono::nanoseconds poll_time{};
  unsigned global_queue_interval = 0;
};

// Each figure is exact, but they are not all read at the same instant.
struct Metrics {
  std::vector<WorkerMetrics> workers;
  std::size_t global_queue_depth = 0;
  std::size_t alive_tasks = 0;
  std::size_t blocking_threads = 0;
  std::size_t blocking_queue_depth = 0;

  // For example, total(&WorkerMetrics::steals).
  template <class T>
  T total(T WorkerMetrics::* figure) const {
    T sum{};
    for (const WorkerMetrics& worker : workers) sum += worker.*figure;
    return sum;
  }
};

}  // namespace corosize
