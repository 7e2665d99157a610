#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <utility>

#include "corosize/metrics.hpp"
#include "corosize/spawn.hpp"

namespace corosize {

enum class Mode {
  work_stealing,
  // Tasks run only inside block_on, on its thread, in an order that depends on nothing but the program, the timers
  // and wakes from other threads.
  single_threaded,
};

struct Options {
  Mode mode = Mode::work_stealing;
  // 0 means one for each hardware thread. Ignored when single-threaded.
  unsigned workers = 0;
  // A worker takes from the global queue once in this many ticks. 0 tunes it, or means 31 when single-threaded.
  unsigned global_queue_interval = 0;
  // Single-threaded only. Time moves 1 us with each poll and jumps to the next timer when nothing can run, which
  // makes timers deterministic too.
  bool simulated_clock = false;
  std::size_t max_blocking_threads = 512;
  std::chrono::milliseconds blocking_keep_alive{10'000};
};

class Runtime {
 public:
  // Throws std::invalid_argument for options that contradict each other.
  explicit Runtime(const Options& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  // Waits for the polls in progress, destroys every unfinished task, then waits for blocking calls that have started.
  ~Runtime();

  // Runs `task`, with the caller's labels, and gives its result. Throws std::logic_error on a worker.
  template <class T>
  T block_on(Task<T> task) {
    const BlockingScope scope(*scheduler_);
    JoinHandle<T> handle = spawn(std::move(task), Labels::current());
    scope.wait(*handle.cell_);
    return handle.take();
  }

  template <class T>
  JoinHandle<T> spawn(Task<T> task, Labels labels = {}) {
    return detail::spawn_on(*scheduler_, detail::Pool::workers, std::move(task), std::move(labels));
  }

  template <class Function>
  auto spawn_blocking(Function function, Labels labels = {}) {
    return detail::spawn_on(*scheduler_, detail::Pool::blocking, detail::call(std::move(function)), std::move(labels));
  }

  Metrics metrics() const;

 private:
  // Refuses a misplaced block_on before its task is spawned, and claims the worker of a single-threaded runtime.
  class BlockingScope {
   public:
    explicit BlockingScope(detail::Scheduler& scheduler);
    BlockingScope(const BlockingScope&) = delete;
    BlockingScope& operator=(const BlockingScope&) = delete;
    ~BlockingScope();
    void wait(detail::TaskHeader& task) const;

   private:
    detail::Scheduler& scheduler_;
  };

  std::unique_ptr<detail::Scheduler> scheduler_;
};

// Runs `task` on a single-threaded runtime of its own.
template <class T>
T block_on(Task<T> task) {
  return Runtime({.mode = Mode::single_threaded}).block_on(std::move(task));
}

}  // namespace corosize
