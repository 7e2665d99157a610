// Redpanda PR 29844: a coroutine takes a request by rvalue reference, and the closure that owns the request is gone when it resumes (details from the duplicate PR 29846).
#include "../eager.hpp"
#include <vector>

struct Query { std::vector<int> wanted; };

template <class Job>
void spawn(Job&& job) { (void)job(); }

struct Worker {
  int total = 0;
#ifdef FIXED
  Future inspect(Query query) {
#else
  Future inspect(Query&& query) {
#endif
    for (int id : query.wanted) {
      total += id;
      co_await Later{};
    }
  }

  Future dispatch() {
    co_await Later{};
    Query query{{1, 2, 3}};
    spawn([this, query = std::move(query)]() mutable { return inspect(std::move(query)); });
  }
};

int main() {
  Worker worker;
  worker.dispatch();
  drain();
  return worker.total != 6;
}
