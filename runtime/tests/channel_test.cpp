#include <memory>
#include <stdexcept>
#include <vector>

#include "fixtures.hpp"

namespace corosize::testing {
namespace {

using namespace std::chrono_literals;

Task<bool> send_one(Sender<int> sender, int item) { co_return co_await sender.send(item); }

Task<> send_range(Sender<int> sender, int first, int count) {
  for (int i = 0; i < count; ++i) co_await sender.send(first + i);
}

Task<std::vector<int>> drain(Receiver<int>& receiver) {
  std::vector<int> items;
  while (const auto item = co_await receiver.receive()) items.push_back(*item);
  co_return items;
}

TEST_CASE("each sender's items arrive once and in order") {
  constexpr int kSenders = 6;
  constexpr int kEach = 2000;
  for (const std::size_t capacity : {1, 16, 0}) {
    Runtime runtime(kFourWorkers);
    auto channel = capacity ? bounded_channel<int>(capacity) : unbounded_channel<int>();
    for (int i = 0; i < kSenders; ++i) runtime.spawn(send_range(channel.sender, i * kEach, kEach));
    channel.sender = {};
    std::vector<int> next(kSenders);
    int misplaced = 0;
    for (const int item : runtime.block_on(drain(channel.receiver))) misplaced += item % kEach != next[item / kEach]++;
    CHECK(misplaced == 0);
    CHECK(next == std::vector<int>(kSenders, kEach));
  }
}

TEST_CASE("senders wait for room in order, and an aborted one sends nothing") {
  auto channel = bounded_channel<int>(1);
  const auto body = [&]() -> Task<std::vector<int>> {
    std::vector<JoinHandle<bool>> sends(4);
    for (int i = 0; i < 4; ++i) sends[i] = spawn(send_one(channel.sender, i));
    co_await sleep(1ms);
    CHECK((channel.receiver.size() == 1 && sends[0].finished() && !sends[1].finished()));
    sends[2].abort();
    CHECK(co_await was_cancelled(sends[2]));
    channel.sender = {};
    co_return co_await drain(channel.receiver);
  };
  CHECK(Runtime(kSimulated).block_on(body()) == std::vector{0, 1, 3});
}

TEST_CASE("closing fails waiting senders and keeps what was sent") {
  auto channel = bounded_channel<int>(1);
  const auto body = [&]() -> Task<std::vector<int>> {
    co_await channel.sender.send(1);
    auto waiting = spawn(send_one(channel.sender, 2));
    co_await sleep(1ms);
    channel.receiver.close();
    const bool sent = co_await waiting;
    CHECK_FALSE(sent);
    co_return co_await drain(channel.receiver);
  };
  CHECK(Runtime(kSimulated).block_on(body()) == std::vector{1});
}

TEST_CASE("aborting a receive that has been woken loses nothing") {
  auto channel = bounded_channel<int>(1);
  const auto body = [&]() -> Task<> {
    auto reader = spawn(drain(channel.receiver));
    co_await sleep(1ms);
    CHECK_THROWS_AS(channel.receiver.try_receive(), std::logic_error);
    channel.sender.try_send(7);
    reader.abort();
    CHECK(co_await was_cancelled(reader));
  };
  Runtime(kSimulated).block_on(body());
  CHECK(channel.receiver.try_receive() == 7);
}

TEST_CASE("a finished child of when_all lets go of its sender") {
  auto channel = bounded_channel<int>(1);
  const auto body = [&]() -> Task<std::size_t> {
    const auto results = co_await when_all(send_range(std::move(channel.sender), 0, 300), drain(channel.receiver));
    co_return std::get<1>(results).size();
  };
  CHECK(block_on(body()) == 300);
}

TEST_CASE("try_send keeps a value that it cannot send") {
  auto channel = bounded_channel<std::shared_ptr<int>>(1);
  const auto item = std::make_shared<int>(1);
  auto refused = item;
  CHECK(channel.sender.try_send(item) == SendStatus::sent);
  CHECK(channel.sender.try_send(std::move(refused)) == SendStatus::full);
  CHECK(item.use_count() == 3);
  channel.receiver = {};
  CHECK(item.use_count() == 2);
  CHECK(channel.sender.try_send(item) == SendStatus::closed);
  CHECK_THROWS_AS(channel.receiver.try_receive(), std::logic_error);
  CHECK_THROWS_AS(bounded_channel<int>(0), std::logic_error);
}

}  // namespace
}  // namespace corosize::testing
