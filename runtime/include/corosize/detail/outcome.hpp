#pragma once

#include <exception>
#include <optional>
#include <utility>

namespace corosize::detail {

// The value or the exception that a task ended with.
template <class T>
struct Outcome {
  std::exception_ptr error;
  std::optional<T> value;

  T take() {
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
    return std::move(*value);
  }

  // A move constructor that throws fails the task, not the worker.
  void move_from(Outcome& other) noexcept {
    error = std::move(other.error);
    try {
      if (!error) value.emplace(std::move(*other.value));
    } catch (...) {
      error = std::current_exception();
    }
  }
};

template <>
struct Outcome<void> {
  std::exception_ptr error;

  void take() {
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
  }
  void move_from(Outcome& other) noexcept { error = std::move(other.error); }
};

}  // namespace corosize::detail
