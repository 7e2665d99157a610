#pragma once

#include <coroutine>
#include <exception>
#include <utility>

#include "corosize/detail/task_header.hpp"
#include "corosize/metrics.hpp"

namespace corosize {

// What joining throws if the task was aborted, or its runtime shut down, before it finished.
class TaskCancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "the task was cancelled"; }
};

// The right to a spawned task's result. Dropping it lets the task run on, and discards its result or exception.
template <class T = void>
class JoinHandle {
 public:
  class Awaiter {
   public:
    explicit Awaiter(JoinHandle& handle) noexcept : handle_(handle) {}
    Awaiter(const Awaiter&) = delete;
    Awaiter& operator=(const Awaiter&) = delete;
    ~Awaiter() {
      if (waiting_) handle_.cell_->remove_joiner();
    }

    bool await_ready() const noexcept { return handle_.cell_->finished() && detail::has_budget(); }
    bool await_suspend(std::coroutine_handle<> self) {
      detail::Strand& strand = detail::suspend_strand(self);
      waiting_ = handle_.cell_->add_joiner(strand);
      if (waiting_) return true;
      if (detail::has_budget()) return false;
      strand.defer();
      return true;
    }
    T await_resume() {
      waiting_ = false;
      detail::spend_budget();
      return handle_.take();
    }

   private:
    JoinHandle& handle_;
    bool waiting_ = false;
  };

  JoinHandle() noexcept = default;
  explicit JoinHandle(detail::TaskCell<T>* cell) noexcept : cell_(cell) {}
  JoinHandle(JoinHandle&& other) noexcept : cell_(std::exchange(other.cell_, nullptr)), joined_(other.joined_) {}
  JoinHandle& operator=(JoinHandle&& other) noexcept {
    JoinHandle replaced(std::move(other));
    std::swap(cell_, replaced.cell_);
    joined_ = replaced.joined_;
    return *this;
  }
  ~JoinHandle() {
    if (cell_) cell_->detach();
  }

  // Gives the result, once. The handle must stay in place until the await ends.
  Awaiter operator co_await() {
    check_joinable();
    return Awaiter(*this);
  }

  // The same for a thread that is not a worker.
  T join() {
    check_joinable();
    cell_->wait_blocking();
    return take();
  }

  // Has the task's frames destroyed in place of its next poll. Joining waits for that. Any thread may call it.
  void abort() const noexcept {
    if (cell_) cell_->abort();
  }

  bool finished() const noexcept { return cell_ && cell_->finished(); }
  TaskMetrics metrics() const noexcept { return cell_ ? cell_->metrics() : TaskMetrics{}; }

 private:
  friend class Runtime;

  void check_joinable() const {
    if (!cell_ || joined_) detail::misuse("joined a JoinHandle that is empty, moved from or already joined");
  }
  T take() {
    check_joinable();
    joined_ = true;
    return cell_->take_result();
  }

  detail::TaskCell<T>* cell_ = nullptr;
  bool joined_ = false;
};

}  // namespace corosize
