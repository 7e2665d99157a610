// Runs tasks concurrently inside the awaiting task. They share its budget, start with its labels and are destroyed
// with it, so they may borrow its locals. For parallelism, spawn them instead.
#pragma once

#include <coroutine>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "corosize/detail/strand.hpp"
#include "corosize/task.hpp"

namespace corosize {

// Stands for the result of a Task<void> in a tuple.
struct Done {};

namespace detail {

template <class T>
using ValueOf = std::conditional_t<std::is_void_v<T>, Done, T>;

template <class T>
class Child final : public Branch {
 public:
  Child() = default;
  explicit Child(Task<T>&& task) { assign(std::move(task)); }

  void assign(Task<T>&& task) {
    if (!task.handle()) misuse("when_all was given an empty Task");
    task_ = std::move(task);
  }
  void collect() noexcept override {
    outcome_.move_from(task_.handle().promise().outcome);
    task_ = {};
  }
  std::coroutine_handle<> outermost() const noexcept override { return task_.handle(); }

  ValueOf<T> take_result() {
    if constexpr (std::is_void_v<T>) {
      outcome_.take();
      return {};
    } else {
      return outcome_.take();
    }
  }

 private:
  Task<T> task_;
  Outcome<T> outcome_;
};

}  // namespace detail

template <class... T>
class [[nodiscard("when_all() does nothing until it is awaited")]] WhenAll {
 public:
  explicit WhenAll(Task<T>&&... tasks) : children_(std::move(tasks)...) {}

  bool await_ready() const noexcept { return sizeof...(T) == 0; }
  void await_suspend(std::coroutine_handle<> self) {
    std::apply([&](auto&... child) { (group_.add(child), ...); }, children_);
    group_.start(self);
  }
  std::tuple<detail::ValueOf<T>...> await_resume() {
    // Braces evaluate left to right, so the first child's exception is the one thrown.
    return std::apply([](auto&... child) { return std::tuple<detail::ValueOf<T>...>{child.take_result()...}; },
                      children_);
  }

 private:
  detail::Group group_;  // first, because the children can be woken until they are destroyed
  std::tuple<detail::Child<T>...> children_;
};

template <class T>
class [[nodiscard("when_all() does nothing until it is awaited")]] WhenAllRange {
 public:
  explicit WhenAllRange(std::vector<Task<T>> tasks) : children_(tasks.size()) {
    for (std::size_t i = 0; i < tasks.size(); ++i) children_[i].assign(std::move(tasks[i]));
  }

  bool await_ready() const noexcept { return children_.empty(); }
  void await_suspend(std::coroutine_handle<> self) {
    for (auto& child : children_) group_.add(child);
    group_.start(self);
  }
  auto await_resume() {
    if constexpr (std::is_void_v<T>) {
      for (auto& child : children_) child.take_result();
    } else {
      std::vector<T> values;
      values.reserve(children_.size());
      for (auto& child : children_) values.push_back(child.take_result());
      return values;
    }
  }

 private:
  detail::Group group_;  // first, as above
  std::vector<detail::Child<T>> children_;
};

// Both wait for every child, then give the results in order or throw the exception of the first that has one.
template <class... T>
WhenAll<T...> when_all(Task<T>... tasks) {
  return WhenAll<T...>(std::move(tasks)...);
}

template <class T>
WhenAllRange<T> when_all(std::vector<Task<T>> tasks) {
  return WhenAllRange<T>(std::move(tasks));
}

}  // namespace corosize
