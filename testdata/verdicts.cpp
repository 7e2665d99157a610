// One call for each verdict. Each entry prints how many frames it allocates besides its own.
#include <cstdio>

#include "task.hpp"

[[gnu::noinline]] void use(const void* p) { asm volatile("" : : "r"(p) : "memory"); }
volatile int one = 1;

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
  struct Cursor {
    std::coroutine_handle<promise_type> handle;
    bool operator!=(int) const { return !handle.done(); }
    void operator++() { handle.resume(); }
    int operator*() const { return handle.promise().value; }
  };
};
Numbers::Cursor begin(Numbers& numbers) { numbers.handle.resume(); return {numbers.handle}; }
int end(Numbers&) { return 0; }

Numbers count(int n) { for (int i = 0; i < n; ++i) co_yield i; }
[[gnu::noinline]] Numbers far_count(int n) { for (int i = 0; i < n; ++i) co_yield i; }
Task child() { char bytes[64]; use(bytes); co_await Tick{}; use(bytes); }
Task wrapper() { return child(); }
struct Handler { virtual Task handle() { co_await Tick{}; } };
Handler* volatile handler = new Handler;

[[gnu::noinline]] void plain_loop() { for (int i : count(one)) use(&i); }
[[gnu::noinline]] void plain_far() { for (int i : far_count(one)) use(&i); }
[[gnu::noinline]] void plain_escape() { Numbers all = count(one); use(&all); }

Task in_loop() { for (int i : count(one)) co_await Tick{}; }
Task not_inlined() { for (int i : far_count(one)) co_await Tick{}; }
Task escapes() { Numbers all = count(one); use(&all); co_await Tick{}; }
Task at_once() { co_await child(); }
Task bracketed() { co_await (child()); }
[[gnu::noinline]] Task far_child() { co_await Tick{}; }
Task kept_apart() { co_await far_child(); }
Task stored() { Task task = child(); co_await task; }
Task wrapped() { co_await wrapper(); }
Task cold() { co_await Tick{}; if (one == 1) [[unlikely]] co_await child(); }
Task dispatched() { co_await handler->handle(); }
Task recursive(int depth = 1) { co_await Tick{}; if (depth != 0) [[likely]] co_await recursive(depth - 1); }

#define PLAIN(entry) tally = {}, entry(), std::printf(#entry " %zu\n", tally.allocations)
void report(const char* name, Task (*volatile start)()) {
  tally = {};
  run(start());
  std::printf("%s %zu\n", name, tally.allocations - 1);
}
#define ENTRY(entry) report(#entry, [] { return entry(); })

int main() {
  PLAIN(plain_loop), PLAIN(plain_far), PLAIN(plain_escape);
  ENTRY(in_loop), ENTRY(not_inlined), ENTRY(escapes), ENTRY(at_once), ENTRY(stored), ENTRY(wrapped), ENTRY(cold);
  ENTRY(dispatched), ENTRY(recursive), ENTRY(bracketed), ENTRY(kept_apart);
}
