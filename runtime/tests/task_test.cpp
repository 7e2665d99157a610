#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "fixtures.hpp"

namespace corosize::testing {
namespace {

using namespace std::chrono_literals;

Task<int> fail_after(std::chrono::milliseconds delay, const char* message) {
  co_await sleep(delay);
  throw std::runtime_error(message);
}

TEST_CASE("a task is lazy, and owns its frame") {
  std::atomic<int> destroyed = 0;
  std::atomic<bool> ran = false;
  {
    const Task<> unstarted = set_flag(ran);
    Task<> replaced = sleep_for_ever(Probe(destroyed));
    replaced = sleep_for_ever(Probe(destroyed));
    CHECK(destroyed == 1);
  }
  CHECK(destroyed == 2);
  CHECK_FALSE(ran);
}

TEST_CASE("values and exceptions pass through awaits") {
  const auto boxed = []() -> Task<std::unique_ptr<int>> { co_return std::make_unique<int>(co_await value(7)); };
  CHECK(*block_on(boxed()) == 7);
  const auto failing = []() -> Task<int> { co_return 1 + co_await fail_after(0ms, "inner"); };
  CHECK_THROWS_WITH(block_on(failing()), "inner");
}

TEST_CASE("awaiting a task twice is an error") {
  const auto twice = []() -> Task<> {
    Task<int> task = value(1);
    co_await task;
    co_await task;
  };
  CHECK_THROWS_AS(block_on(twice()), std::logic_error);
  CHECK_THROWS_AS(block_on(Task<>()), std::logic_error);
}

Task<int> depth(int levels) {
  if (levels == 0) co_return 0;
  co_return 1 + co_await depth(levels - 1);
}

TEST_CASE("a million awaits, nested or in a row, do not overflow the stack") {
  CHECK(block_on(depth(1'000'000)) == 1'000'000);
  const auto in_a_row = []() -> Task<int> {
    int sum = 0;
    for (int i = 0; i < 1'000'000; ++i) sum += co_await value(1);
    co_return sum;
  };
  CHECK(block_on(in_a_row()) == 1'000'000);
}

Task<int> after(std::chrono::milliseconds delay, int result) {
  co_await sleep(delay);
  co_return result;
}

TEST_CASE("when_all overlaps its children and keeps their order") {
  const auto body = []() -> Task<> {
    std::atomic<bool> ran = false;
    const auto start = now();
    const auto [slow, nothing, fast] = co_await when_all(after(30ms, 1), set_flag(ran), after(20ms, 2));
    CHECK((slow == 1 && fast == 2 && ran));
    CHECK(now() - start < 31ms);

    std::vector<Task<int>> tasks(3);
    for (int i = 0; i < 3; ++i) tasks[i] = after((3 - i) * 1ms, i);
    const std::vector<int> results = co_await when_all(std::move(tasks));
    CHECK((results.size() == 3 && results[0] == 0 && results[2] == 2));
    const std::vector<int> none = co_await when_all(std::vector<Task<int>>());
    CHECK(none.empty());
  };
  Runtime(kSimulated).block_on(body());
}

TEST_CASE("when_all waits for every child, then throws the first child's exception") {
  Clock::duration waited{};
  const auto body = [&]() -> Task<> {
    const auto start = now();
    try {
      co_await when_all(fail_after(2ms, "first"), fail_after(1ms, "second"), after(9ms, 0));
    } catch (...) {
      waited = now() - start;
      throw;
    }
  };
  CHECK_THROWS_WITH(Runtime(kSimulated).block_on(body()), "first");
  CHECK(waited >= 9ms);
}

Task<int> leaves(int levels) {
  if (levels == 0) co_return co_await spawn(value(1));
  const auto [left, right] = co_await when_all(leaves(levels - 1), leaves(levels - 1));
  co_await yield_now();
  co_return left + right;
}

TEST_CASE("nested when_all takes wakes from many threads") {
  Runtime runtime(kFourWorkers);
  for (int round = 0; round < 20; ++round) CHECK(runtime.block_on(leaves(8)) == 256);
}

// An awaitable written as Waker's comment prescribes.
struct Event {
  std::mutex mutex;
  Waker waker;
  bool set = false;

  struct Awaiter {
    Event& event;
    explicit Awaiter(Event& awaited) : event(awaited) {}
    ~Awaiter() {
      const std::lock_guard lock(event.mutex);
      event.waker = {};
    }
    bool await_ready() const { return false; }
    bool await_suspend(std::coroutine_handle<> self) {
      const std::lock_guard lock(event.mutex);
      if (!event.set) event.waker = Waker(self);
      return !event.set;
    }
    void await_resume() const {}
  };

  void signal() {
    const std::lock_guard lock(mutex);
    set = true;
    waker.wake();
  }
};

TEST_CASE("a Waker resumes its task on a worker") {
  Event event;
  const auto wait = [&]() -> Task<std::thread::id> {
    co_await Event::Awaiter(event);
    co_return std::this_thread::get_id();
  };
  Runtime runtime(kOneWorker);
  auto handle = runtime.spawn(wait());
  REQUIRE(eventually([&] { return handle.metrics().polls == 1; }));
  CHECK_FALSE(handle.finished());
  event.signal();
  CHECK(handle.join() != std::this_thread::get_id());
}

}  // namespace
}  // namespace corosize::testing
