// The ways in which libraries wrap, combine and call tasks, for generated programs.
#pragma once
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include "task.hpp"

[[gnu::noinline]] inline void use(const void* bytes) { asm volatile("" : : "r"(bytes) : "memory"); }

// Decides every branch and virtual call.
inline volatile unsigned choice;
inline bool bit(unsigned index) { return (choice >> index & 1) != 0; }

template <class Holder, Task& (*get)(Holder&)>
struct Adaptor {
  Holder holder;
  bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> parent) { return get(holder).await_suspend(parent); }
  void await_resume() {}
};
inline Task& itself(Task& task) { return task; }
template <class Pointer>
Task& pointee(Pointer& pointer) { return *pointer; }
using Unique = std::unique_ptr<Task>;
using Shared = std::shared_ptr<Task>;

inline Adaptor<Task, itself> by_value(Task task) { return {std::move(task)}; }
inline Adaptor<Task&, itself> by_reference(Task&& task) { return {task}; }
inline Adaptor<Unique, pointee<Unique>> by_unique(Task task) { return {std::make_unique<Task>(std::move(task))}; }
inline Adaptor<Shared, pointee<Shared>> by_shared(Task task) { return {std::make_shared<Task>(std::move(task))}; }
inline Task pass(Task task) { return task; }
inline Task logged(Task task) { co_await task; }

// Runs both to their first suspension, and then both to their ends.
inline Task both(Task first, Task second) {
  std::coroutine_handle<> waiting[2];
  for (int index = 0; index < 2; ++index) {
    (index == 0 ? first : second).handle.resume();
    waiting[index] = std::exchange(parked, {});
  }
  for (const std::coroutine_handle<> next : waiting)
    for (parked = next; parked;) std::exchange(parked, {}).resume();
  co_await Tick{};
}
inline Task each(std::vector<Task> tasks) {
  for (Task& task : tasks) co_await task;
}

template <class Start>
Task retry(Start start) { co_await start(); }
template <class Start>
Task call(Start&& start) { return std::forward<Start>(start)(); }
template <class Start>
[[gnu::noinline]] void wait_for(Start start) { run(start()); }

// Prints the most that any choice takes.
inline void measure(const char* name, Task (*volatile start)()) {
  std::size_t peak = 0, allocations = 0;
  for (unsigned next = 0; next < 16; ++next) {
    choice = next;
    tally = {};
    run(start());
    peak = std::max(peak, tally.peak);
    allocations = std::max(allocations, tally.allocations);
  }
  std::printf("%s %zu %zu\n", name, peak, allocations);
}
