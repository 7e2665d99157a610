// A pretend server with a thousand idle connections. With an argument, it stays alive for `corosize inspect`.
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <memory>
#include <vector>

#include "task.hpp"

struct Connection {
  int id = 0;
  bool wantsUpload = false;
  std::size_t sent = 0;
  std::coroutine_handle<> waiter;
  char history[3000] = {};
};

Task readRequest(Connection& connection) {
  char header[256];
  std::snprintf(header, sizeof header, "waiting for client %d", connection.id);
  co_await Readable(connection.waiter);
  connection.wantsUpload = std::strstr(header, "PUT") != nullptr;
}

Task serve(std::unique_ptr<Connection> connection) {
  char greeting[2048];
  std::snprintf(greeting, sizeof greeting, "hello, client %d", connection->id);
  connection->sent += std::strlen(greeting);

  co_await readRequest(*connection);
  if (connection->wantsUpload) {
    char chunk[800];
    std::snprintf(chunk, sizeof chunk, "upload %d", connection->id);
    co_await Readable(connection->waiter);
    std::puts(chunk);
  }
}

int main(int count, char** /*arguments*/) {
  std::vector<Task> tasks;
  for (int id = 0; id < 1000; ++id) {
    tasks.push_back(serve(std::make_unique<Connection>(Connection{.id = id})));
    if (id == 0) std::printf("serve allocated a frame of %zu bytes\n", lastFrameSize);
    tasks.back().start();
  }
  std::fflush(stdout);
  if (count > 1) sleep(60);
}
