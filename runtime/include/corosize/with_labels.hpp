#pragma once

#include "corosize/labels.hpp"
#include "corosize/task.hpp"

namespace corosize {

// Runs `task` with `labels` added to those of whoever awaits it.
template <class T>
Task<T> with_labels(Labels labels, COROSIZE_ELIDABLE_ARGUMENT Task<T> task) {
  const ScopedLabels scope(labels);
  if (detail::metering()) detail::record_adoption(task.handle().address());
  co_return co_await std::move(task);
}

}  // namespace corosize
