// Relacy's primitives behind the standard library's interface, for the Sync parameter of the shipped code.
// Include this last: Relacy defines macros that break other headers.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <source_location>

#include <relacy/relacy.hpp>

#undef new
#undef delete
#undef memory_order_relaxed
#undef memory_order_consume
#undef memory_order_acquire
#undef memory_order_release
#undef memory_order_acq_rel
#undef memory_order_seq_cst

namespace corosize::testing {

using Where = std::source_location;

// So that a failure's history names the lines of the code under test.
inline rl::debug_info at(Where where = Where::current()) {
  return {where.function_name(), where.file_name(), where.line()};
}

// Orders to ignore on purpose. A model that still passes then would prove nothing about them.
enum class Weakened { nothing, stores, additions };
inline Weakened weakened = Weakened::nothing;

inline rl::memory_order translate(std::memory_order order) {
  switch (order) {
    case std::memory_order_relaxed: return rl::mo_relaxed;
    case std::memory_order_acquire: return rl::mo_acquire;
    case std::memory_order_release: return rl::mo_release;
    case std::memory_order_acq_rel: return rl::mo_acq_rel;
    default: return rl::mo_seq_cst;
  }
}

inline rl::memory_order translate(std::memory_order order, Weakened operation) {
  return weakened == operation ? rl::mo_relaxed : translate(order);
}

// By thread. Lets a model tell a timeout from a wake.
inline std::array<bool, 3> timed_out{};

struct RelacySync {
  template <class T>
  class Atomic {
   public:
    Atomic() : Atomic(T()) {}
    explicit Atomic(T initial) { value_.store(initial, rl::mo_relaxed, at()); }

    T load(std::memory_order order, Where where = Where::current()) const {
      return value_.load(translate(order), at(where));
    }
    void store(T value, std::memory_order order, Where where = Where::current()) {
      value_.store(value, translate(order, Weakened::stores), at(where));
    }
    T fetch_add(T change, std::memory_order order, Where where = Where::current()) {
      return value_.fetch_add(change, translate(order, Weakened::additions), at(where));
    }
    bool compare_exchange_strong(T& expected, T desired, std::memory_order success, std::memory_order failure,
                                 Where where = Where::current()) {
      return value_.compare_exchange_strong(expected, desired, translate(success), at(where), translate(failure),
                                            at(where));
    }

   private:
    rl::atomic<T> value_;
  };

  struct Mutex {
    void lock() { model.lock(at()); }
    void unlock() { model.unlock(at()); }

    rl::mutex model;
  };

  class ConditionVariable {
   public:
    void notify_one() { model_.notify_one(at()); }
    void notify_all() { model_.notify_all(at()); }
    void wait(std::unique_lock<Mutex>& lock) { model_.wait(lock.mutex()->model, at()); }
    // Relacy has no clock: it chooses when a timed wait ends.
    template <class TimePoint>
    std::cv_status wait_until(std::unique_lock<Mutex>& lock, TimePoint) {
      if (model_.wait_for(lock.mutex()->model, 0, at())) return std::cv_status::no_timeout;
      timed_out.at(rl::thread_index()) = true;
      return std::cv_status::timeout;
    }

   private:
    rl::condition_variable model_;
  };
};

}  // namespace corosize::testing
