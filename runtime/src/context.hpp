// What the runtime is doing on this thread.
#pragma once

#include <coroutine>
#include <cstdint>
#include <utility>

namespace corosize::detail {

class Scheduler;
class Strand;
class Worker;

struct Context {
  Scheduler* scheduler = nullptr;
  Worker* worker = nullptr;  // null on blocking threads and during shutdown
  Strand* strand = nullptr;
  unsigned budget = 0;
  bool yielded = false;            // the current poll asked to go to the back of the queue
  std::uintptr_t stack_limit = 0;  // see bounded_transfer
  std::coroutine_handle<> after_unwind;
};

extern constinit thread_local Context context;

class ContextScope {
 public:
  ContextScope(Scheduler& scheduler, Worker* worker) noexcept : outer_(std::exchange(context, Context{})) {
    context.scheduler = &scheduler;
    context.worker = worker;
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() { context = outer_; }

 private:
  Context outer_;
};

// For misuse that is found where nothing can be thrown.
[[noreturn]] void fatal_misuse(const char* message) noexcept;

}  // namespace corosize::detail
