// A program in three units, whose chains pass through each way of starting a coroutine.
#pragma once
#include "task.hpp"

void use(const void*);

Task load_row();      // storage.cpp
Task load_index();    // storage.cpp
Task route_lookup();  // routes.cpp: a plain function, in a unit with no coroutine

struct Rows {  // A generator.
  struct promise_type : Task::promise_type {
    Rows get_return_object() { return Rows{std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int) { return {}; }
  };
  std::coroutine_handle<promise_type> handle;
  ~Rows() { handle.destroy(); }
  bool next() { return handle.resume(), !handle.done(); }
};
Rows scan_rows();  // storage.cpp
