// Generators whose frames Clang's optimiser elides by itself. Prints, for each entry point: its own frame, the most
// frame bytes alive at once, and the number of allocations.
#include "task.hpp"

#include <cstdio>

[[gnu::noinline]] void use(const void* p) { asm volatile("" : : "r"(p) : "memory"); }

struct Numbers {
  struct promise_type {
    int value;
    static void* operator new(std::size_t bytes) { return Task::promise_type::operator new(bytes); }
    static void operator delete(void* frame, std::size_t bytes) { Task::promise_type::operator delete(frame, bytes); }
    Numbers get_return_object() { return Numbers{std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) noexcept { value = next; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
  explicit Numbers(std::coroutine_handle<promise_type> h) : handle(h) {}
  Numbers(Numbers&& other) : handle(std::exchange(other.handle, {})) {}
  ~Numbers() { if (handle) handle.destroy(); }
  bool next() { handle.resume(); return !handle.done(); }
  int value() { return handle.promise().value; }
};

Numbers big(int n) { char buf[300]; for (int i = 0; i < n; ++i) { use(buf); co_yield i; } }
Numbers wrapped(int n) { return big(n + 1); }
Numbers twice(int n) { Numbers all = big(n); while (all.next()) co_yield 2 * all.value(); }

Task across(int n) { Numbers all = big(n); while (all.next()) co_await Tick{}; }
Task before(int n) { { Numbers all = big(n); while (all.next()) use(&n); } co_await Tick{}; }
Task through(int n) { Numbers all = wrapped(n); while (all.next()) co_await Tick{}; }
Task nested(int n) { Numbers all = twice(n); while (all.next()) co_await Tick{}; }

int main() {
  for (const auto& [name, start] : {std::pair("across", &across), {"before", &before}, {"through", &through}, {"nested", &nested}}) {
    Task (*volatile unknown)(int) = start;
    tally = {};
    run(unknown(3));
    std::printf("%s %zu %zu %zu\n", name, tally.first, tally.peak, tally.allocations);
  }
}
