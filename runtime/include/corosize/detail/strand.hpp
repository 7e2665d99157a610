// A strand is one chain of coroutines that await each other. A task starts with one, and when_all adds a branch per
// child. All strands of a task run inside its polls, so they share its budget and never run in parallel.
//
// The wake rule: a suspended strand is woken exactly once, and whoever wakes it holds a lock that the awaiter's
// destructor also takes. So a wake never touches a destroyed strand, and wakers need no reference counts.
//
// The functions that read thread-local state are out of line, so that no compiler can carry a thread's address
// across a suspension.
#pragma once

#include <atomic>
#include <coroutine>
#include <cstddef>
#include <cstdint>

#include "corosize/labels.hpp"

namespace corosize::detail {

// A suspended strand, or a blocked thread.
class Waiter {
 public:
  Waiter() = default;
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  virtual ~Waiter() = default;

  virtual void wake() noexcept = 0;
};

class Strand : public Waiter {
 public:
  enum class Step : std::uint8_t { resume, run_group, finished };

  // A wake from the strand's own poll, which sends the task to the back of the queue.
  virtual void defer() noexcept = 0;
  // Saves the outcome and destroys the frames. That is not left to whoever reads the outcome, because a parameter
  // may hold something that others wait for, such as a channel's last sender.
  virtual void collect() noexcept = 0;
  virtual std::coroutine_handle<> outermost() const noexcept = 0;

  // Runs until the strand waits. True if it has finished, and has been collected.
  bool run() noexcept;

  void* target = nullptr;  // a coroutine frame or a Group, as `step` says
  Labels labels;           // empty while the strand runs: the thread has them
  Step step = Step::resume;
  bool unconstrained = false;
};

class Group;

class Branch : public Strand {
 public:
  void wake() noexcept final;
  void defer() noexcept final;

 private:
  friend class Group;
  Group* group_ = nullptr;
  Branch* next_ = nullptr;
};

// The branches of one when_all. Whoever makes the ready list non-empty wakes the parent, and each such wake takes
// the list once. So the parent, too, is woken exactly once for each time that it waits.
class Group {
 public:
  void add(Branch& branch);
  // Suspends the current strand until every branch has finished.
  void start(std::coroutine_handle<> continuation);

 private:
  friend class Branch;
  friend class Strand;
  bool push_was_first(Branch& branch) noexcept;
  bool run_ready() noexcept;

  Strand* parent_ = nullptr;
  std::coroutine_handle<> continuation_;
  std::atomic<Branch*> ready_{nullptr};
  std::size_t unfinished_ = 0;
};

// These three throw std::logic_error outside a task.
Strand& current_strand();
Strand& suspend_strand(std::coroutine_handle<> resume_at);
void yield_strand(std::coroutine_handle<> resume_at);

void finish_strand(std::coroutine_handle<> outermost) noexcept;

bool has_budget() noexcept;
void spend_budget() noexcept;

std::coroutine_handle<> bounded_transfer(std::coroutine_handle<> next) noexcept;

// Clang always makes symmetric transfer a tail call. GCC does not at -O0 or under sanitizers, so there a long run of
// transfers goes back through the poll loop to unwind the stack.
inline std::coroutine_handle<> transfer(std::coroutine_handle<> next) noexcept {
#ifdef __clang__
  return next;
#else
  return bounded_transfer(next);
#endif
}

}  // namespace corosize::detail
