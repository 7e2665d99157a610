// clice PR 489: a build step looks a module up in a flat map, awaits twice, and reads through the iterator after a save has made the map reallocate.
#include "../eager.hpp"
#include <algorithm>
#include <string>
#include <vector>

// Entries live in one array, so an insertion can move them all.
struct FlatMap {
  using Entry = std::pair<int, std::string>;
  std::vector<Entry> slots;
  auto find(int key) { return std::ranges::find(slots, key, &Entry::first); }
  auto end() { return slots.end(); }
  void insert(int key, std::string value) { slots.emplace_back(key, std::move(value)); }
};

Future compile() { co_await Later{}; }
Future store() { co_await Later{}; }

struct Server {
  FlatMap modules;
  std::string log;
  std::function<Future(int)> build;

  void init() {
    build = [this](int file) -> Future {
      auto found = modules.find(file);
      if (found == modules.end()) co_return;
#ifdef FIXED
      const std::string name = found->second;
#endif
      co_await compile();
      co_await store();
#ifdef FIXED
      log += name;
#else
      log += found->second;
#endif
    };
  }
  void on_save(int file, std::string name) { modules.insert(file, std::move(name)); }
};

int main() {
  Server server;
  server.init();
  server.on_save(1, "core");
  server.build(1);
  server.on_save(2, "extra");
  drain();
}
