// Redpanda PR 3600: a coroutine lambda run through an invoker uses its moved-in captures after the closure is destroyed.
#include "../eager.hpp"
#include <string>

struct Client {
  std::string joined;
  Future connect() { co_await Later{}; }
};
struct Pool {
  Client client;
  Future hop() { co_await Later{}; }
  template <class F> Future run_on(int, F f) {
    return hop().then([this, f = std::move(f)]() mutable { return f(client); });
  }
};
Future join(Pool& pool, std::string group) {
#ifdef FIXED
  auto work = [held = std::move(group)](Client& client) mutable -> Future {
    auto name = std::move(held);
#else
  auto work = [name = std::move(group)](Client& client) mutable -> Future {
#endif
    co_await client.connect();
    client.joined = name;
  };
  co_await pool.run_on(0, std::move(work));
}
int main() {
  Pool pool;
  join(pool, "readers");
  drain();
}
