// A task type that needs no standard library, for targets whose headers this machine lacks.
#pragma once

namespace std {
template <class Result, class...>
struct coroutine_traits {
  using promise_type = typename Result::promise_type;
};
template <class Promise = void>
struct coroutine_handle {
  void* frame;
  static coroutine_handle from_address(void* address) noexcept { return {address}; }
  operator coroutine_handle<>() const noexcept { return {frame}; }
};
struct suspend_always {
  bool await_ready() noexcept { return false; }
  void await_suspend(coroutine_handle<>) noexcept {}
  void await_resume() noexcept {}
};
}  // namespace std

void use(const void*);

struct Task : std::suspend_always {
  struct promise_type {
    Task get_return_object() { return {{}, this}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  promise_type* promise;
};
