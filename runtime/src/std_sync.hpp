#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace corosize::detail {

// The primitives that the lock-free parts are built from. The model checks put their own in its place, and so run
// the very code that ships.
struct StdSync {
  template <class T>
  using Atomic = std::atomic<T>;
  using Mutex = std::mutex;
  using ConditionVariable = std::condition_variable;
};

}  // namespace corosize::detail
