#include "net.hpp"

Task read_line(int socket) {
  char buffer[BUFFER];
  std::snprintf(buffer, sizeof buffer, "%d", socket);
  co_await Tick{};
  std::puts(buffer);
}
