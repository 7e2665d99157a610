// drogon PR 1069: a launcher starts a coroutine lambda without keeping the closure alive until it ends.
#include "../eager.hpp"
#include <string>

#ifdef FIXED
template <class Job> void launch(Job&& job) {
  [](std::decay_t<Job> owned) -> Detached { co_await owned(); }(std::forward<Job>(job));
}
#else
template <class Job> void launch(Job&& job) {
  job();
}
#endif
Future sleep_for(int ticks) { while (ticks--) co_await Later{}; }
std::string journal;
void remind(std::string who) {
  launch([who]() -> Future {
    journal += "waiting;";
    co_await sleep_for(2);
    journal += who;
  });
}
int main() {
  remind("operator");
  drain();
}
