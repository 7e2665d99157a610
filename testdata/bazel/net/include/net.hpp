#pragma once
#include <cstdio>

#include "task.hpp"

Task read_line(int socket);
int next_socket();

inline Task greet(int socket) {
  char banner[800];
  std::snprintf(banner, sizeof banner, "hello %d", socket);
  std::puts(banner);
  co_await Tick{};
}
