// Redpanda PR 27694: an asynchronous for-each walks a live list whose elements can be destroyed while it is suspended.
#include "../eager.hpp"
#include <list>
#include <vector>

template <class Range, class F> Future each_async(Range& range, F f) {
  for (auto& item : range) co_await f(item);
}
struct Writer { int id; };
struct Transactions {
  std::list<Writer> open{{1}, {2}, {3}};
  int expired = 0;
  Future expire(int) { co_await Later{}; ++expired; }
  void evict(int id) { open.remove_if([id](const Writer& w) { return w.id == id; }); }
  Future abort_all() {
#ifdef FIXED
    std::vector<int> ids;
    for (const auto& w : open) ids.push_back(w.id);
    co_await each_async(ids, [this](int id) { return expire(id); });
#else
    co_await each_async(open, [this](const Writer& w) { return expire(w.id); });
#endif
  }
};
int main() {
  Transactions transactions;
  transactions.abort_all();
  transactions.evict(1);
  drain();
}
