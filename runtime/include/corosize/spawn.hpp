// Starting tasks from inside a runtime. From outside, use the members of Runtime.
#pragma once

#include <type_traits>
#include <utility>

#include "corosize/join_handle.hpp"
#include "corosize/labels.hpp"
#include "corosize/task.hpp"

namespace corosize {
namespace detail {

enum class Pool { workers, blocking };

// Throws std::logic_error outside a runtime.
Scheduler& current_scheduler();
void submit(Scheduler& scheduler, Pool pool, TaskHeader& task) noexcept;

template <class T>
JoinHandle<T> spawn_on(Scheduler& scheduler, Pool pool, Task<T>&& task, Labels&& labels) {
  if (!task.handle()) misuse("spawned a Task that is empty, moved from or already awaited");
  auto* cell = new TaskCell<T>(std::move(task), std::move(labels));
  submit(scheduler, pool, *cell);
  return JoinHandle<T>(cell);
}

template <class Function>
Task<std::invoke_result_t<Function&>> call(Function function) {
  co_return function();
}

}  // namespace detail

// The new task has only the labels given here. Pass Labels::current() to inherit.
template <class T>
JoinHandle<T> spawn(Task<T> task, Labels labels = {}) {
  return detail::spawn_on(detail::current_scheduler(), detail::Pool::workers, std::move(task), std::move(labels));
}

// Calls `function` on a thread where it may block. Once it has started, it cannot be aborted.
template <class Function>
auto spawn_blocking(Function function, Labels labels = {}) {
  return detail::spawn_on(detail::current_scheduler(), detail::Pool::blocking, detail::call(std::move(function)),
                          std::move(labels));
}

}  // namespace corosize
