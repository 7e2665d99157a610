// Redpanda PR 16421: a listing yields in mid-iteration under a lock that does not keep writers out.
#include "../eager.hpp"
#include <map>
#include <vector>

struct SnapshotLock {
  int readers = 0;
  struct Release { void operator()(SnapshotLock* l) const { --l->readers; } };
  auto read() { ++readers; return std::unique_ptr<SnapshotLock, Release>(this); }
};
struct Table {
  SnapshotLock lock;
  std::map<int, int> rows{{1, 1}, {2, 4}, {3, 9}, {4, 16}};
  Future dump(std::vector<int>& out) {
    auto held = lock.read();
    auto at = rows.begin();
    while (at != rows.end()) {
      out.push_back(at->second);
      if (++at != rows.end() && out.size() % 2 == 0) {
#ifdef FIXED
        const int key = at->first;
        co_await Later{};
        at = rows.lower_bound(key);
#else
        co_await Later{};
#endif
      }
    }
  }
  void apply_delete(int key) { auto held = lock.read(); rows.erase(key); }
};
int main() {
  Table table;
  std::vector<int> out;
  table.dump(out);
  table.apply_delete(3);
  drain();
}
