// The runtime's record of a spawned task: one allocation beside the frame, freed when both the runtime and the join
// handle are done with it. Every waiting task pays for each field here.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <new>
#include <utility>

#include "corosize/detail/strand.hpp"
#include "corosize/metrics.hpp"
#include "corosize/task.hpp"

namespace corosize::detail {

class Scheduler;

class TaskHeader : public Strand {
 public:
  void wake() noexcept final;
  void defer() noexcept final;

  // For the join handle.
  void abort() noexcept;
  bool finished() const noexcept;
  // False if the task has finished, in which case `joiner` will not be woken.
  bool add_joiner(Waiter& joiner);
  void remove_joiner() noexcept;
  void wait_blocking();
  void detach() noexcept;
  TaskMetrics metrics() const noexcept;

  // For whoever took the task from a queue.
  // Runs the task, or destroys it if it was aborted. True if it is over, and publish() must follow.
  bool poll() noexcept;
  void record_poll(std::chrono::nanoseconds elapsed) noexcept;
  // False if the task was woken during its poll, and must be queued again.
  bool try_rest() noexcept;
  // Hands the outcome to the join handle. The task may be gone afterwards.
  void publish() noexcept;

 private:
  enum State : std::uint8_t {
    kActive = 1,    // a queue or a worker has the task; whoever sets this must queue it; never cleared once finished
    kNotified = 2,  // woken while active
    kAborted = 4,
    kFinished = 8,   // the outcome can be read
    kJoining = 16,   // joiner_ is set
    kReleased = 32,  // the runtime will not touch the task or its joiner again
    kDetached = 64,  // nor will the join handle
  };

  // These two fit in the padding at the end of Strand.
  std::atomic<std::uint8_t> state_{kActive};
  std::atomic<std::uint32_t> polls_{0};
  std::atomic<std::int64_t> poll_nanoseconds_{0};
  Waiter* joiner_ = nullptr;

 public:
  Scheduler* scheduler = nullptr;
  TaskHeader* next_queued = nullptr;
  TaskHeader* previous_owned = nullptr;
  TaskHeader* next_owned = nullptr;
};

std::exception_ptr make_cancellation() noexcept;

template <class T>
class TaskCell final : public TaskHeader {
 public:
  TaskCell(Task<T>&& task, Labels&& initial) noexcept : task_(std::move(task)) {
    target = task_.handle().address();
    labels = std::move(initial);
  }
  // Every task is collected exactly once before it is freed, even if it never ran.
  ~TaskCell() override { outcome_.~Outcome(); }

  void collect() noexcept override {
    const Task<T> task = std::move(task_);
    task_.~Task();
    new (&outcome_) Outcome<T>();
    if (step == Step::finished) {
      outcome_.move_from(task.handle().promise().outcome);
    } else {
      outcome_.error = make_cancellation();
    }
  }
  std::coroutine_handle<> outermost() const noexcept override { return task_.handle(); }

  T take_result() { return outcome_.take(); }

 private:
  union {
    Task<T> task_;
    Outcome<T> outcome_;
  };
};

}  // namespace corosize::detail
