// A second thread fills several of glibc's heaps with 8,000 frames, and keeps 100 more in a thread-local pool.
#include <thread>
#include <vector>

#include "task.hpp"
#include "wait.hpp"

Task large() {
  char bytes[20000];
  use(bytes);
  co_await Tick{};
  use(bytes);
}

struct Pooled {
  struct promise_type {
    alignas(16) static inline thread_local char pool[100][256];
    static inline thread_local int used;
    static void* operator new(std::size_t) { return pool[used++]; }
    static void operator delete(void*) {}
    Pooled get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

Pooled pooled() { co_return; }

int main() {
  std::vector<Task> tasks;
  std::vector<Pooled> others;
  tasks.reserve(8000);
  std::thread([&] {
    while (tasks.size() < 8000) tasks.push_back(large());
    while (others.size() < 100) others.push_back(pooled());
    wait_for_inspection();
  }).join();
}
