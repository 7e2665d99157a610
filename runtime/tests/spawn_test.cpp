#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "fixtures.hpp"

namespace corosize::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a handle gives its task's value or exception, once") {
  Runtime runtime(kFourWorkers);
  auto handle = runtime.spawn(value(3));
  CHECK(handle.join() == 3);
  CHECK(handle.finished());
  CHECK_THROWS_AS(handle.join(), std::logic_error);
  const auto failing = []() -> Task<> {
    co_await yield_now();
    throw std::runtime_error("failed");
  };
  CHECK_THROWS_WITH(runtime.spawn(failing()).join(), "failed");
}

TEST_CASE("a detached task runs on, and a finished frame does not wait for its handle") {
  std::atomic<bool> ran = false;
  std::atomic<int> destroyed = 0;
  Runtime runtime(kFourWorkers);
  runtime.spawn(set_flag(ran));
  const auto handle = runtime.spawn([](Probe) -> Task<> { co_return; }(Probe(destroyed)));
  CHECK(eventually([&] { return ran && destroyed == 1; }));
}

TEST_CASE("abort destroys the frames before the join ends") {
  std::atomic<int> destroyed = 0;
  const auto parent = [&]() -> Task<> {
    co_await when_all(sleep_for_ever(Probe(destroyed)), sleep_for_ever(Probe(destroyed)));
  };
  const auto body = [&]() -> Task<> {
    std::atomic<bool> ran = false;
    auto unstarted = spawn(set_flag(ran));
    unstarted.abort();
    CHECK(co_await was_cancelled(unstarted));
    CHECK_FALSE(ran);

    auto waiting = spawn(parent());
    co_await sleep(1ms);
    waiting.abort();
    CHECK(co_await was_cancelled(waiting));
    CHECK(destroyed == 2);

    auto finished = spawn(value(5));
    co_await sleep(1ms);
    finished.abort();
    CHECK(co_await finished == 5);
  };
  Runtime(kSimulated).block_on(body());
}

// Passes through every kind of wait, so that a race can catch it in any of them.
Task<> restless(Probe, Receiver<int> input) {
  const auto nap = []() -> Task<> { co_await sleep(20us); };
  const auto join = []() -> Task<> { co_await spawn(value(1)); };
  const auto receive = [&]() -> Task<> { co_await input.receive(); };
  for (;;) {
    co_await when_all(nap(), join(), receive());
    co_await yield_now();
  }
}

TEST_CASE("aborts and shutdown race with wakes, and each frame is destroyed once") {
  constexpr int kTasks = 40;
  for (int round = 0; round < 30; ++round) {
    std::atomic<int> destroyed = 0;
    std::vector<Sender<int>> senders;
    std::vector<JoinHandle<>> handles;
    std::optional<Runtime> runtime(std::in_place, kFourWorkers);
    for (int i = 0; i < kTasks; ++i) {
      auto channel = bounded_channel<int>(1);
      senders.push_back(std::move(channel.sender));
      handles.push_back(runtime->spawn(restless(Probe(destroyed), std::move(channel.receiver))));
    }
    std::thread outsider([&] {
      for (int pass = 0; destroyed < kTasks; ++pass) {
        for (const auto& sender : senders) sender.try_send(pass);
        if (pass / 4 < kTasks / 2) handles[pass / 4].abort();
        std::this_thread::yield();
      }
    });
    CHECK(eventually([&] { return destroyed >= round % (kTasks / 2); }));
    runtime.reset();
    outsider.join();
    CHECK(destroyed == kTasks);
    for (auto& handle : handles) CHECK_THROWS_AS(handle.join(), TaskCancelled);
  }
}

TEST_CASE("shutdown destroys queued tasks, and those that destructors spawn") {
  struct SpawnOnExit {
    std::atomic<int>& destroyed;
    ~SpawnOnExit() { spawn(sleep_for_ever(Probe(destroyed))); }
  };
  std::atomic<int> destroyed = 0;
  const auto spawner = [&]() -> Task<> {
    const SpawnOnExit guard{destroyed};
    co_await sleep_for_ever(Probe(destroyed));
  };
  const auto body = [&]() -> Task<> {
    spawn(spawner());
    co_await sleep(1ms);
    for (int i = 0; i < 600; ++i) spawn(sleep_for_ever(Probe(destroyed)));
  };
  {
    Runtime runtime(kSimulated);
    runtime.block_on(body());
    CHECK(runtime.metrics().alive_tasks == 601);
    CHECK(runtime.metrics().global_queue_depth + runtime.metrics().workers[0].queue_depth == 600);
    CHECK(destroyed == 0);
  }
  CHECK(destroyed == 602);
}

TEST_CASE("a blocking call leaves the worker free") {
  std::atomic<bool> released = false;
  const auto body = [&]() -> Task<bool> {
    auto call = spawn_blocking([&] { return eventually([&] { return released.load(); }); });
    co_await spawn(set_flag(released));
    co_return co_await call;
  };
  CHECK(Runtime(kOneWorker).block_on(body()));
}

TEST_CASE("the blocking pool keeps to its limit, skips aborted calls and shrinks") {
  std::atomic<int> started = 0;
  std::atomic<bool> released = false;
  const auto block = [&] {
    ++started;
    eventually([&] { return released.load(); });
  };
  Runtime runtime({.workers = 1, .max_blocking_threads = 2, .blocking_keep_alive = 1ms});
  std::vector<JoinHandle<>> calls(5);
  for (auto& call : calls) call = runtime.spawn_blocking(block);
  REQUIRE(eventually([&] { return started == 2; }));
  CHECK(runtime.metrics().blocking_threads == 2);
  CHECK(runtime.metrics().blocking_queue_depth == 3);
  calls[4].abort();
  released = true;
  for (int i = 0; i < 4; ++i) calls[i].join();
  CHECK_THROWS_AS(calls[4].join(), TaskCancelled);
  CHECK(started == 4);
  CHECK(eventually([&] { return runtime.metrics().blocking_threads == 0; }));
  CHECK(runtime.spawn_blocking([] { return block_on(value(9)); }).join() == 9);
}

TEST_CASE("shutdown finishes started blocking calls and cancels the rest") {
  std::atomic<int> destroyed = 0;
  std::atomic<bool> started = false;
  JoinHandle<bool> running;
  JoinHandle<> queued;
  {
    Runtime runtime({.workers = 1, .max_blocking_threads = 1});
    runtime.spawn(sleep_for_ever(Probe(destroyed)));
    running = runtime.spawn_blocking([&] {
      started = true;
      return eventually([&] { return destroyed == 1; });
    });
    queued = runtime.spawn_blocking([] {});
    REQUIRE(eventually([&] { return started.load(); }));
  }
  CHECK(running.join());
  CHECK_THROWS_AS(queued.join(), TaskCancelled);
}

TEST_CASE("a task can join one on another runtime") {
  Runtime other(kOneWorker);
  const auto body = [&]() -> Task<int> { co_return co_await other.spawn(value(4)); };
  for (int i = 0; i < 100; ++i) CHECK(block_on(body()) == 4);
}

TEST_CASE("misuse throws rather than hangs") {
  CHECK_THROWS_AS(spawn(value(1)), std::logic_error);
  CHECK_THROWS_AS(Runtime({.simulated_clock = true}), std::invalid_argument);
  CHECK_THROWS_AS(Runtime({.max_blocking_threads = 0}), std::invalid_argument);
  Runtime runtime(kOneWorker);
  const auto body = [&]() -> Task<> {
    CHECK_THROWS_AS(runtime.block_on(value(1)), std::logic_error);
    CHECK_THROWS_AS(spawn(value(1)).join(), std::logic_error);
    co_return;
  };
  runtime.block_on(body());
}

}  // namespace
}  // namespace corosize::testing
