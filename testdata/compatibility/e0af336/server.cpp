// The program that the stored files beside it describe.
#include <cstdio>

#include "corosize/corosize.hpp"

using corosize::Task;

struct Request {
  char header[3000];
  int length;
};

Task<int> parse(int number) {
  Request request{};
  request.length = std::snprintf(request.header, sizeof request.header, "request %d", number);
  co_await corosize::yield_now();
  co_return request.length;
}

Task<int> parse_next(int number) { return parse(number + 1); }

Task<> greet(int number) {
  char line[4096];
  std::snprintf(line, sizeof line, "hello %d", number);
  std::puts(line);
  co_await corosize::yield_now();
}

// corosize::max_frame=8k
Task<> serve(int number) {
  if (number % 2 == 0)
    co_await parse_next(number);
  else
    co_await corosize::when_all(greet(number), parse(number));
}

volatile bool ready = true;

Task<> spin() {
  while (!ready) {
  }
  auto channel = corosize::unbounded_channel<int>();
  co_await corosize::unconstrained(parse(0));  // NOLINT(corosize-*)
}

Task<> count_down(int from) {
  if (from > 0) co_await count_down(from - 1);
}

Task<> dispatch(Task<> (*handler)()) { co_await handler(); }

template <class T>
Task<T> never_instantiated() {
  co_return T{};
}

int main() {
  corosize::Runtime runtime;
  for (const int number : {1, 2}) runtime.spawn(serve(number), {"client", "first"}).join();
  runtime.block_on(count_down(2));
  runtime.block_on(dispatch(spin));
}
