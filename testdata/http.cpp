// The outline of a small HTTP server, with frames that are large for the usual reasons.
#include <cstdio>
#include <cstring>
#include <random>
#include <string>

#include "task.hpp"

struct Socket {
  int descriptor;
};
struct Request {
  char path[256];
  char headers[1024];
  std::size_t length;
};
Tick readable(Socket socket);
Tick writable(Socket socket);
Tick sleep_for(unsigned milliseconds);
void parse(Socket socket, Request& request);
void fill(const char* path, char* chunk, std::size_t size);
void send(Socket socket, const char* bytes, std::size_t size);

Task read_request(Socket socket, Request& request) {
  co_await readable(socket);
  parse(socket, request);
}

Task send_file(Socket socket, const char* path) {
  char chunk[2048];
  fill(path, chunk, sizeof chunk);
  co_await writable(socket);
  send(socket, chunk, sizeof chunk);
}

Task send_error(Socket socket, int status) {
  const std::string body = "error " + std::to_string(status);
  co_await writable(socket);
  send(socket, body.data(), body.size());
}

Task respond(Socket socket, const Request& request) {
  if (request.length == 0)
    co_await send_error(socket, 400);
  else
    co_await send_file(socket, request.path);
}

Task serve(Socket socket, int id) {
  char line[4096];
  std::snprintf(line, sizeof line, "client %d", id);
  std::puts(line);

  Request request;
  co_await read_request(socket, request);
  co_await respond(socket, request);
}

Task back_off(unsigned attempt) {
  std::minstd_rand engine(attempt);
  co_await sleep_for(engine() % 100);
}

Task listen(Socket listener) {
  for (int id = 0;; ++id) {
    co_await readable(listener);
    co_await serve(Socket{id}, id);
    co_await back_off(id);
  }
}
