// CoTaskLib 0079da0: a convenience overload is a lazy coroutine that takes a string view, so a temporary string is gone before the view is copied.
#include "../eager.hpp"
#include <string>
#include <string_view>

// Starts only when awaited or run, and frees its own frame at the end.
struct Task {
  struct promise_type {
    std::coroutine_handle<> next;
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() { if (next) queue.push_back(next); }
    void unhandled_exception() { std::terminate(); }
  };
  std::coroutine_handle<promise_type> handle;
  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> next) {
    handle.promise().next = next;
    return handle;
  }
  void await_resume() {}
  void run() { queue.push_back(handle); }
};

std::size_t drawn = 0;

Task present(std::string message, int buttons) {
  co_await Later{};
  drawn = message.size() + buttons;
}

Task prompt(std::string_view message, int buttons) { return present(std::string(message), buttons); }

#ifdef FIXED
Task prompt(std::string_view message) { return prompt(message, 1); }
#else
Task prompt(std::string_view message) { co_await prompt(message, 1); }
#endif

int main() {
  Task task = prompt(std::string("Your progress has been saved."));
  task.run();
  drain();
  return drawn != 30;
}
