// ScyllaDB PR 30400 (commit c26499b72e): a coroutine lambda is passed as a void callback, so its future is dropped and it resumes after the closure and what it captured are gone.
#include "../eager.hpp"
#include <vector>

struct Change { int rows; };

Future encode(Change change, int& bytes) {
  co_await Later{};
  bytes = change.rows * 8;
}

#ifdef FIXED
void split(Change whole, std::vector<Change>& parts) {
  for (int i = 0; i < whole.rows; ++i) parts.push_back({1});
}
#else
void for_each_part(Change whole, std::function<void(Change)> visit) {
  for (int i = 0; i < whole.rows; ++i) visit({1});
}
#endif

std::size_t applied = 0;

Future merge(Change whole) {
  std::vector<int> encoded;
#ifdef FIXED
  std::vector<Change> parts;
  split(whole, parts);
  for (Change& part : parts) {
    int bytes = 0;
    co_await encode(part, bytes);
    encoded.push_back(bytes);
  }
#else
  for_each_part(whole, [&](Change part) -> Future {
    int bytes = 0;
    co_await encode(part, bytes);
    encoded.push_back(bytes);
  });
#endif
  co_await Later{};
  applied = encoded.size();
}

int main() {
  merge({3});
  drain();
  return applied != 3;
}
