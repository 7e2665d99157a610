#include <mutex>

#include "net.hpp"

std::mutex mutex;

Task serve() {
  char line[600];
  std::snprintf(line, sizeof line, "serving");
  std::puts(line);
  const std::lock_guard lock(mutex);
  co_await greet(next_socket());
  co_await read_line(3);
}

int main() { run(serve()); }
