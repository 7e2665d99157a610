// Small simulated services whose coroutines differ as real ones do: buffers, loops, branches, exceptions, recursion,
// members, templates and lambdas. Each checks its own result and throws if it is wrong.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "corosize/corosize.hpp"

namespace workloads {

using corosize::Task;

Task<> run_crawler();
Task<> run_http_server();
Task<> run_key_value_store();
Task<> run_log_pipeline();
Task<> run_numeric();

// Defined in another unit, so buffers passed to it really escape, as they would into a system call.
std::uint32_t checksum(const void* data, std::size_t size);

inline void expect(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

// Stands for a round trip. Inline, and used from several units.
inline Task<> network_delay(int microseconds) { co_await corosize::sleep(std::chrono::microseconds(microseconds)); }

// Calls `attempt` until it stops throwing.
template <class T, class Attempt>
Task<T> with_retries(int attempts, Attempt attempt) {
  for (int tried = 1;; ++tried) {
    try {
      co_return co_await attempt(tried);
    } catch (const std::runtime_error&) {
      if (tried == attempts) throw;
    }
    co_await corosize::sleep(std::chrono::microseconds(20 << tried));
  }
}

}  // namespace workloads
