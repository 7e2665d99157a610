// A coroutine type that has nothing to do with the runtime, and adopts only its meter.
#pragma once

#include <coroutine>
#include <optional>
#include <utility>

#include "corosize/frame_meter.hpp"

namespace workloads {

template <class T>
class Generator {
 public:
  struct promise_type : corosize::MeteredFrame {
    std::optional<T> current;

    promise_type() = default;
    Generator get_return_object() { return Generator(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(T value) {
      current = std::move(value);
      return {};
    }
    void return_void() {}
    void unhandled_exception() { throw; }
  };

  Generator(Generator&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  ~Generator() {
    if (frame_) frame_.destroy();
  }

  std::optional<T> next() {
    if (!frame_.done()) frame_.resume();
    return std::exchange(frame_.promise().current, std::nullopt);
  }

 private:
  explicit Generator(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

}  // namespace workloads
