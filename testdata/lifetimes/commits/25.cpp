// sast-evento PR 72: a capturing coroutine lambda is called on the spot and its lazy task goes to an executor, which starts it after the closure has died.
#include "../eager.hpp"
#include <optional>
#include <string>

// Starts only when resumed, and frees its own frame at the end.
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
  std::coroutine_handle<> handle;
};

void execute(Task task) { queue.push_back(task.handle); }

std::size_t sent = 0;

Future post(std::string body) {
  co_await Later{};
  sent = body.size();
}

struct Account {
  std::optional<std::string> stored_ticket() const { return "ticket"; }
  void renew() {
#ifdef FIXED
    execute([](std::optional<std::string> ticket) -> Task {
      if (ticket) co_await post(*ticket);
    }(stored_ticket()));
#else
    execute([ticket = stored_ticket()]() -> Task {
      if (ticket) co_await post(*ticket);
    }());
#endif
  }
};

int main() {
  Account account;
  account.renew();
  drain();
  return sent != 6;
}
