#pragma once

#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "corosize/corosize.hpp"

namespace corosize::testing {

inline constexpr Options kSimulated{.mode = Mode::single_threaded, .simulated_clock = true};
inline constexpr Options kOneWorker{.workers = 1};
inline constexpr Options kFourWorkers{.workers = 4};

// The limit is there to end a failing test, not to measure anything.
template <class Condition>
bool eventually(Condition condition) {
  const auto limit = Clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (Clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

// Counts its destruction. As a parameter, it shows when a frame is destroyed, even one that never ran.
class Probe {
 public:
  explicit Probe(std::atomic<int>& destroyed) : destroyed_(&destroyed) {}
  Probe(Probe&& other) noexcept : destroyed_(std::exchange(other.destroyed_, nullptr)) {}
  ~Probe() {
    if (destroyed_) ++*destroyed_;
  }

 private:
  std::atomic<int>* destroyed_;
};

inline Task<int> value(int result) { co_return result; }

inline Task<> sleep_for_ever(Probe) { co_await sleep(std::chrono::hours::max()); }

inline Task<> set_flag(std::atomic<bool>& flag) {
  flag = true;
  co_return;
}

template <class T>
Task<bool> was_cancelled(JoinHandle<T>& handle) {
  try {
    co_await handle;
  } catch (const TaskCancelled&) {
    co_return true;
  }
  co_return false;
}

}  // namespace corosize::testing
