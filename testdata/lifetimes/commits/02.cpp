// ArangoDB PR 21967: an adapter coroutine holds its callable by reference and calls it again after its caller has returned.
#include "../eager.hpp"

enum class Step { waiting, done };
template <class F>
#ifdef FIXED
Future until_done(F poll) {
#else
Future until_done(F&& poll) {
#endif
  while (poll() == Step::waiting) co_await Later{};
}
struct Handler {
  int rounds = 3;
  Step advance() { return --rounds > 0 ? Step::waiting : Step::done; }
  Future execute() {
    return until_done([this] { return advance(); });
  }
};
Future serve(Handler& handler) {
  co_await handler.execute();
}
int main() {
  Handler handler;
  serve(handler);
  drain();
  return handler.rounds;
}
