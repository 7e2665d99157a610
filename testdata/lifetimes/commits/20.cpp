// Redpanda PR 4235: a map iterator found before waiting for a lock is used to erase afterwards.
#include "../eager.hpp"
#include <map>

struct Partition {
  bool loading = true;
  Future lock() { co_await Later{}; }
};
struct Groups {
  std::map<int, std::shared_ptr<Partition>> attached;
  void attach(int id) { attached.emplace(id, std::make_shared<Partition>()); }
  Future detach(int id) {
    auto found = attached.find(id);
    if (found == attached.end()) co_return;
    auto partition = found->second;
    co_await partition->lock();
    partition->loading = false;
#ifdef FIXED
    attached.erase(id);
#else
    attached.erase(found);
#endif
  }
  void on_unmanaged(int id) { detach(id); }
};
int main() {
  Groups groups;
  groups.attach(1);
  groups.attach(2);
  groups.on_unmanaged(1);
  groups.on_unmanaged(1);
  drain();
}
