#include <vector>

#include "fixtures.hpp"

namespace corosize::testing {
namespace {

using namespace std::chrono_literals;

Task<Clock::duration> time_sleep(Clock::duration duration) {
  const auto start = now();
  co_await sleep(duration);
  co_return now() - start;
}

TEST_CASE("sleep lasts at least as long as asked, in both modes") {
  CHECK(block_on(time_sleep(3ms)) >= 3ms);
  CHECK(Runtime(kFourWorkers).block_on(time_sleep(3ms)) >= 3ms);
}

TEST_CASE("a simulated clock jumps, but not past a blocking call") {
  Runtime runtime(kSimulated);
  CHECK(runtime.block_on(time_sleep(24h)) == 24h);
  CHECK(runtime.block_on(time_sleep(-24h)) == 0h);
  const auto body = []() -> Task<bool> {
    const auto timeout = spawn(time_sleep(1h));
    co_await spawn_blocking([] { std::this_thread::sleep_for(3ms); });
    co_return timeout.finished();
  };
  CHECK_FALSE(runtime.block_on(body()));
}

TEST_CASE("a short timer is not held up by workers that wait for a long one") {
  std::atomic<int> destroyed = 0;
  Runtime runtime(kFourWorkers);
  const auto distant = runtime.spawn(time_sleep(1h));
  const auto never = runtime.spawn(sleep_for_ever(Probe(destroyed)));
  for (int i = 0; i < 20; ++i) CHECK(runtime.block_on(time_sleep(200us)) >= 200us);
  CHECK_FALSE((distant.finished() || never.finished()));
}

TEST_CASE("timers fire while the worker that kept time is stuck in a poll") {
  std::atomic<bool> fired = false;
  const auto stuck = [&]() -> Task<bool> {
    co_await sleep(2ms);
    co_return eventually([&] { return fired.load(); });
  };
  const auto later = [&]() -> Task<> {
    co_await sleep(10ms);
    fired = true;
  };
  Runtime runtime({.workers = 2});
  runtime.spawn(later());
  CHECK(runtime.block_on(stuck()));
}

TEST_CASE("idle workers sleep without waking") {
  Runtime runtime(kFourWorkers);
  runtime.spawn(time_sleep(1h));
  const auto sleeps = [&] { return runtime.metrics().total(&WorkerMetrics::sleeps); };
  // A worker that spins would burn CPU time, and one that polls would keep counting sleeps.
  CHECK(eventually([&] {
    const auto count = sleeps();
    const std::clock_t cpu = std::clock();
    std::this_thread::sleep_for(100ms);
    return count >= 4 && sleeps() == count && std::clock() - cpu < CLOCKS_PER_SEC / 100;
  }));
}

Task<> wander(int id, std::vector<int>& trace) {
  for (int step = 0; step < 20; ++step) {
    trace.push_back(id);
    if ((id + step) % 3 == 0) co_await sleep(std::chrono::microseconds((id * step) % 50));
    co_await yield_now();
  }
}

TEST_CASE("the single-threaded mode repeats its order exactly") {
  const auto run = [] {
    std::vector<int> trace;
    const auto body = [&]() -> Task<> {
      std::vector<JoinHandle<>> handles(400);
      for (int id = 0; id < 400; ++id) handles[id] = spawn(wander(id, trace));
      for (auto& handle : handles) co_await handle;
    };
    Runtime(kSimulated).block_on(body());
    return trace;
  };
  const std::vector<int> first = run();
  CHECK(first.size() == 8000);
  CHECK(first == run());
}

}  // namespace
}  // namespace corosize::testing
