// Redpanda PR 3214: a store coroutine takes its key by const reference and uses it after a suspension (the caller here is a guess; the thread does not show it).
#include "../eager.hpp"
#include <map>
#include <string>

struct Topic { std::string name; };
struct Store {
  std::map<std::string, int> revisions{{"orders", 2}};
  int compatible = 0;
  Future sync() { co_await Later{}; }
#ifdef FIXED
  Future check(Topic topic, int revision) {
#else
  Future check(const Topic& topic, int revision) {
#endif
    co_await sync();
    auto found = revisions.find(topic.name);
    if (found != revisions.end() && found->second <= revision) ++compatible;
  }
};
struct Request { std::string path; int revision; };
Topic topic_of(const Request& request) { return {request.path.substr(1)}; }
Future handle(Store& store, Request request) {
  co_await store.sync().then([&store, &request] {
    return store.check(topic_of(request), request.revision);
  });
}
int main() {
  Store store;
  handle(store, {"/orders", 3});
  drain();
  return store.compatible != 1;
}
