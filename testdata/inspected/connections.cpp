// A server's idle connections. It prints the bytes that they asked for, and those of the blocks that they got.
#include <malloc.h>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "task.hpp"
#include "wait.hpp"

long asked = 0, got = 0;
void* operator new(std::size_t bytes) {
  void* block = std::malloc(bytes);
  asked += bytes;
  got += malloc_usable_size(block);
  return block;
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t) noexcept { std::free(block); }

struct Routes {
  std::vector<char> table = std::vector<char>(1 << 20, 'r');
};

struct Connection {
  int id;
  std::shared_ptr<Routes> routes;
  std::array<std::string_view, 200> headers{};
  std::string buffer = std::string(700, 'b');
};

std::map<int, std::shared_ptr<Connection>> registry;

enum class Phase { Idle, Reading };

Task read(std::string memo, Phase phase) {
  use(&memo), use(&phase);
  co_await Tick{};  // read
  use(&memo), use(&phase);
}

Task serve(int id, std::shared_ptr<Connection> conn) {
  std::vector<int> pending(25 + id % 2, 7);
  std::optional<double> ratio = 0.5;
  use(&pending), use(&ratio), use(&id), use(&conn);
  if (id == 13)
    co_await read("rent\n\x1b[2J", Phase::Reading);  // rare
  else
    co_await read("", Phase::Idle);  // common
  use(&pending), use(&ratio), use(&id), use(&conn);
}

int main() {
  const auto routes = std::make_shared<Routes>();
  static std::optional<Task> tasks[400];
  static std::shared_ptr<Connection> made[400];
  asked = got = 0;
  for (int id = 0; id < 400; ++id) {
    made[id] = std::make_shared<Connection>(Connection{id, routes});
    tasks[id].emplace(serve(id, made[id])).handle.resume();
  }
  std::printf("%ld %ld\n", asked, got);
  for (int id = 0; id < 400; ++id) registry[id] = std::move(made[id]);
  wait_for_inspection();
}
