#include <string>
#include <vector>

#include "fixtures.hpp"

namespace corosize::testing {
namespace {

using namespace std::chrono_literals;

// How many of 1000 ready operations complete before a queued task gets its turn.
template <class Operation>
Task<int> operations_before_yield(Operation operation) {
  std::atomic<bool> other_ran = false;
  co_await yield_now();  // for a full budget
  auto other = spawn(set_flag(other_ran));
  int before = 0;
  for (int i = 0; i < 1000; ++i) {
    co_await operation();
    before += !other_ran;
  }
  co_await other;
  co_return before;
}

Receiver<int> filled_channel() {
  auto channel = unbounded_channel<int>();
  for (int i = 0; i < 1000; ++i) channel.sender.try_send(i);
  return std::move(channel.receiver);
}

TEST_CASE("1000 ready receives force a yield, unless unconstrained") {
  Runtime runtime(kSimulated);
  Receiver<int> receiver = filled_channel();
  const auto receive = [&] { return receiver.receive(); };
  CHECK(runtime.block_on(operations_before_yield(receive)) == kPollBudget);
  CHECK(runtime.metrics().total(&WorkerMetrics::forced_yields) == 1000 / kPollBudget);

  receiver = filled_channel();
  CHECK(runtime.block_on(unconstrained(operations_before_yield(receive))) == 1000);
  CHECK(runtime.metrics().total(&WorkerMetrics::forced_yields) == 1000 / kPollBudget);
}

Task<> spend_one() { co_await consume_budget(); }

TEST_CASE("every runtime operation spends from the one budget") {
  auto channel = unbounded_channel<int>();
  CHECK(block_on(operations_before_yield(consume_budget)) == kPollBudget);
  CHECK(block_on(operations_before_yield([&] { return channel.sender.send(1); })) == kPollBudget);
  CHECK(block_on(operations_before_yield([] { return sleep(0s); })) == kPollBudget);
  CHECK(block_on(operations_before_yield(spend_one)) == kPollBudget);
  CHECK(block_on(operations_before_yield([] { return when_all(spend_one(), spend_one()); })) == kPollBudget / 2);
  CHECK(block_on(operations_before_yield([] { return value(1); })) == 1000);

  Runtime other(kOneWorker);
  std::vector<JoinHandle<int>> finished(1000);
  for (auto& handle : finished) handle = other.spawn(value(1));
  REQUIRE(eventually([&] { return other.metrics().alive_tasks == 0; }));
  other.block_on(value(0));  // the last of them is now published too
  auto next = finished.begin();
  CHECK(block_on(operations_before_yield([&] { return (next++)->operator co_await(); })) == kPollBudget);
}

TEST_CASE("unconstrained covers only its own task") {
  const auto both = []() -> Task<> {
    co_await unconstrained(spend_one());
    co_await consume_budget();
  };
  CHECK(block_on(operations_before_yield(both)) == kPollBudget);
}

Task<> bounce(Receiver<int> in, Sender<int> out, std::atomic<int>& hits) {
  for (;;) {
    co_await out.send(0);
    co_await in.receive();
    ++hits;
  }
}

void start_ping_pong(Runtime& runtime, std::atomic<int>& hits) {
  auto pings = bounded_channel<int>(1);
  auto pongs = bounded_channel<int>(1);
  runtime.spawn(bounce(std::move(pings.receiver), std::move(pongs.sender), hits));
  runtime.spawn(bounce(std::move(pongs.receiver), std::move(pings.sender), hits));
}

Task<int> yield_and_sleep() {
  for (int i = 0; i < 100; ++i) co_await yield_now();
  co_await sleep(1ms);
  co_return 1;
}

TEST_CASE("two tasks in ping-pong cannot starve a third") {
  std::atomic<int> hits = 0;
  Runtime runtime(kOneWorker);
  start_ping_pong(runtime, hits);
  REQUIRE(eventually([&] { return hits > 1000; }));
  const auto third = runtime.spawn(yield_and_sleep());
  CHECK(eventually([&] { return third.finished(); }));
}

// A pointer, because compilers take the direct call for infinite recursion.
Task<> respawn();
Task<> (*next_generation)() = respawn;

Task<> respawn() {
  spawn(next_generation());
  co_return;
}

TEST_CASE("endless respawning hangs neither other tasks nor shutdown") {
  for (const Options& options : {kSimulated, kOneWorker, kFourWorkers}) {
    Runtime runtime(options);
    for (int i = 0; i < 8; ++i) runtime.spawn(respawn());
    CHECK(runtime.block_on(yield_and_sleep()) == 1);
  }
}

Task<> chain(std::string& trace, int links, unsigned spend) {
  trace += 'c';
  if (links > 1) spawn(chain(trace, links - 1, spend));
  for (unsigned i = 0; i < spend; ++i) co_await consume_budget();
}

std::string order_of_chain_and_queued_task(unsigned spend) {
  std::string trace;
  const auto queued = [&]() -> Task<> {
    trace += 'Q';
    co_return;
  };
  const auto body = [&]() -> Task<> {
    spawn(queued());
    spawn(chain(trace, 5, spend));  // takes the LIFO slot, and pushes the first to the queue
    while (trace.size() < 6) co_await yield_now();
  };
  Runtime(kOneWorker).block_on(body());
  return trace;
}

TEST_CASE("the LIFO slot runs three tasks in a row, on one budget") {
  CHECK(order_of_chain_and_queued_task(0) == "cccQcc");
  CHECK(order_of_chain_and_queued_task(kPollBudget / 2) == "ccQccc");
}

Task<> spin(std::atomic<int>& polls, Clock::duration each) {
  for (;;) {
    std::this_thread::sleep_for(each);
    ++polls;
    co_await yield_now();
  }
}

TEST_CASE("the tuned interval starts at 61, falls for slow tasks and rises for fast ones") {
  std::atomic<int> polls = 0;
  Runtime runtime(kOneWorker);
  const auto interval = [&] { return runtime.metrics().workers[0].global_queue_interval; };
  CHECK(interval() == 61);
  auto slow = runtime.spawn(spin(polls, 100us));
  REQUIRE(eventually([&] { return polls > 30; }));
  CHECK(interval() <= 8);
  CHECK(slow.metrics().polls >= 30);
  CHECK(slow.metrics().poll_time >= 3ms);
  CHECK(runtime.metrics().total(&WorkerMetrics::poll_time) >= 3ms);
  slow.abort();
  runtime.spawn(spin(polls, 0us));
  CHECK(eventually([&] { return interval() > 8; }));
}

TEST_CASE("a busy worker takes from the global queue once in a fixed interval") {
  std::atomic<int> polls = 0;
  std::vector<int> seen_at;
  Runtime runtime({.workers = 1, .global_queue_interval = 5});
  const auto note = [&]() -> Task<> {
    seen_at.push_back(polls);
    co_return;
  };
  JoinHandle<> last;
  const auto body = [&]() -> Task<> {
    for (int i = 0; i < 4; ++i) spawn(spin(polls, 0us));
    std::thread([&] {
      for (int i = 0; i < 3; ++i) last = runtime.spawn(note());
    }).join();
    co_return;
  };
  runtime.block_on(body());
  last.join();
  REQUIRE(seen_at.size() == 3);
  CHECK(seen_at[1] - seen_at[0] == 4);
  CHECK(seen_at[2] - seen_at[1] == 4);
  CHECK(runtime.metrics().workers[0].global_queue_interval == 5);
}

TEST_CASE("yield_now lets a due timer go first") {
  std::atomic<bool> fired = false;
  const auto timer = [&]() -> Task<> {
    co_await sleep(1ms);
    fired = true;
  };
  const auto body = [&]() -> Task<bool> {
    spawn(timer());
    co_await yield_now();
    std::this_thread::sleep_for(2ms);
    co_await yield_now();
    co_return fired;
  };
  CHECK(block_on(body()));
}

TEST_CASE("tasks behind a stuck poll are stolen") {
  std::atomic<bool> ran = false;
  std::atomic<int> polls = 0;
  Runtime runtime({.workers = 2});
  SUBCASE("by a sleeping worker") {}
  SUBCASE("by a worker whose one task keeps yielding") { runtime.spawn(spin(polls, 0us)); }
  const auto body = [&]() -> Task<bool> {
    spawn(set_flag(ran));
    spawn(value(0));  // the LIFO slot cannot be stolen
    co_return eventually([&] { return ran.load(); });
  };
  CHECK(runtime.block_on(body()));
  CHECK(runtime.metrics().total(&WorkerMetrics::steals) >= 1);
}

TEST_CASE("257 queued tasks overflow once, and all run") {
  Runtime runtime(kSimulated);
  const auto body = [&]() -> Task<int> {
    std::vector<JoinHandle<int>> handles(257);
    for (auto& handle : handles) handle = spawn(value(1));
    const Metrics metrics = runtime.metrics();
    CHECK((metrics.workers[0].queue_depth == 128 && metrics.global_queue_depth == 129));
    int sum = 0;
    for (auto& handle : handles) sum += co_await handle;
    co_return sum;
  };
  CHECK(runtime.block_on(body()) == 257);
  CHECK(runtime.metrics().total(&WorkerMetrics::overflows) == 1);
}

}  // namespace
}  // namespace corosize::testing
