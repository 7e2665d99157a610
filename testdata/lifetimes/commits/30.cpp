// ScyllaDB PR 28968 (commit c7ac3b5394): a keyspace reference is used by the callback of a suspending for-each, and the keyspace can be dropped between calls.
#include "../eager.hpp"
#include <map>
#include <string>
#include <vector>

struct Space { bool sharded = true; };

struct Catalog {
  std::map<std::string, Space> spaces;
  Space& find(const std::string& name) { return spaces.at(name); }
  void drop(const std::string& name) { spaces.erase(name); }
};

template <class Step>
Future for_each_async(std::vector<int>& items, Step step) {
  for (int item : items) co_await step(item);
}

struct Updater {
  Catalog& catalog;
  int sent = 0;

  Future send(int amount) {
    co_await Later{};
    sent += amount;
  }

  Future propagate(std::string name, std::vector<int> updates) {
#ifdef FIXED
    const bool sharded = catalog.find(name).sharded;
    co_await for_each_async(updates, [this, sharded](int update) { return send(sharded ? update : 0); });
#else
    auto& space = catalog.find(name);
    co_await for_each_async(updates, [this, &space](int update) { return send(space.sharded ? update : 0); });
#endif
  }
};

int main() {
  Catalog catalog;
  catalog.spaces["shop"];
  Updater updater{catalog};
  updater.propagate("shop", {1, 2});
  catalog.drop("shop");
  drain();
  return updater.sent != 3;
}
