// Redpanda PR 7071: a coroutine lambda handed to a continuation helper reads a capture after the helper has dropped it.
#include "../eager.hpp"

Future open_file() { co_await Later{}; }
Future read_block(int) { co_await Later{}; }
template <class F> Future with_descriptor(Future opened, F body) {
  return opened.then([body = std::move(body)]() mutable { return body(3); });
}
struct Index {
  int entries = 0;
#ifdef FIXED
  Future load_from(int fd, int base) {
    co_await read_block(fd);
    entries = base + fd;
  }
  Future load(int base) {
    return with_descriptor(open_file(), [this, base](int fd) { return load_from(fd, base); });
  }
#else
  Future load(int base) {
    return with_descriptor(open_file(), [this, base](int fd) -> Future {
      co_await read_block(fd);
      entries = base + fd;
    });
  }
#endif
};
Future start(Index& index) { co_await index.load(8); }
int main() {
  Index index;
  start(index);
  drain();
}
