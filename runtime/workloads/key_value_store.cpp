// A replicated store: an actor with a write-ahead log, transactions and snapshots.
#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "workloads.hpp"

namespace workloads::store {

using namespace corosize;

struct Command {
  std::string key;
  long change = 0;
  Sender<long> reply;
};

template <std::size_t PageSize>
Task<std::uint32_t> write_page(std::string_view record) {
  std::array<char, PageSize> page{};
  record.copy(page.data(), page.size());
  co_await yield_now();
  co_return checksum(page.data(), page.size());
}

Task<> sync_to_disk() {
  co_await spawn_blocking([] {});
}

Task<bool> replicate(int replica, Command* command) {
  co_await network_delay(5 * replica);
  co_return !command->key.empty();
}

Task<> reach_quorum(Command& command) {
  std::vector<Task<bool>> calls(3);
  for (int replica = 0; replica < 3; ++replica) calls[replica] = replicate(replica, &command);
  const std::vector<bool> acknowledged = co_await when_all(std::move(calls));
  expect(acknowledged[0] + acknowledged[1] + acknowledged[2] >= 2, "no quorum");
}

class Store {
 public:
  Task<> serve(Receiver<Command> commands) {
    for (;;) {
      std::optional<Command> command = co_await commands.receive();
      if (!command) break;
      if (command->change != 0) co_await when_all(append_to_log(*command), reach_quorum(*command));
      co_await command->reply.send(values_[command->key] += command->change);
    }
  }

  Task<std::uint32_t> snapshot() const {
    std::uint32_t sum = 0;
    {
      char index[1024] = {};
      for (const auto& [key, value] : values_) key.copy(index, sizeof index);
      co_await yield_now();
      sum += checksum(index, sizeof index);
    }
    {
      long data[256] = {};
      std::size_t count = 0;
      for (const auto& [key, value] : values_) data[count++ % 256] = value;
      co_await sync_to_disk();
      sum += checksum(data, sizeof data);
    }
    co_return sum;
  }

  Task<long> compact() {
    const auto scratch = std::make_unique<std::array<long, 4096>>();
    for (const auto& [key, value] : values_) {
      scratch->front() += value;
      co_await consume_budget();
    }
    co_return scratch->front();
  }

 private:
  Task<> append_to_log(const Command& command) {
    const auto [header, body] = co_await when_all(write_page<64>(command.key), write_page<512>(command.key));
    log_checksum_ ^= header ^ body;
    if (++appended_ % 16 == 0) co_await sync_to_disk();
  }

  std::map<std::string, long> values_;
  std::uint32_t log_checksum_ = 0;
  int appended_ = 0;
};

struct Connection {
  Sender<Command> commands;

  Task<long> operator()(std::string key, long change) const {
    auto reply = bounded_channel<long>(1);
    Command command{std::move(key), change, std::move(reply.sender)};
    co_await commands.send(std::move(command));
    const std::optional<long> value = co_await reply.receiver.receive();
    co_return value.value();
  }
};

Task<> roll_back(const Connection& connection, std::string account, long amount) {
  co_await connection(std::move(account), amount);
}

Task<bool> transfer(Connection connection, std::string from, std::string to, long amount) {
  const long left = co_await connection(from, -amount);
  if (left < 0) {
    co_await roll_back(connection, from, amount);
    co_return false;
  }
  co_await connection(to, amount);
  co_return true;
}

template <class... Keys>
Task<long> sum_of(const Connection& connection, Keys... keys) {
  const auto values = co_await when_all(connection(keys, 0)...);
  co_return std::apply([](auto... value) { return (value + ...); }, values);
}

Task<> heartbeat(int& beats) {
  for (;;) {
    ++beats;
    co_await sleep(std::chrono::microseconds(200));
  }
}

Task<> stop(JoinHandle<> service) {
  service.abort();
  try {
    co_await service;
  } catch (const TaskCancelled&) {
    co_return;
  }
  expect(false, "an endless service ended");
}

Task<> run_bank(Connection connection) {
  const auto deposit = [&](const char* account) -> Task<long> { co_return co_await connection(account, 100); };
  co_await when_all(deposit("ann"), deposit("bob"));
  std::vector<JoinHandle<bool>> transfers(12);
  for (auto& handle : transfers) handle = spawn(transfer(connection, "ann", "bob", 10), Labels::current());
  int succeeded = 0;
  for (auto& handle : transfers) succeeded += co_await handle;
  const char* const ann = "ann";
  const char* const bob = "bob";
  const auto [both, one] = co_await when_all(sum_of(connection, ann, bob), sum_of(connection, bob));
  expect(both == 200 && one == 100 + 10 * succeeded, "money was lost");
}

}  // namespace workloads::store

corosize::Task<> workloads::run_key_value_store() {
  using namespace store;
  int beats = 0;
  JoinHandle<> pulse = spawn(heartbeat(beats));
  Store data;
  auto commands = bounded_channel<Command>(4);
  JoinHandle<> server = spawn(data.serve(std::move(commands.receiver)), Labels::current());
  Connection connection{std::move(commands.sender)};
  co_await spawn(run_bank(std::move(connection)), Labels::current());
  co_await server;
  const auto [first, second, total] = co_await when_all(data.snapshot(), data.snapshot(), data.compact());
  co_await spawn(stop(std::move(pulse)));
  expect(first == second && total == 200, "the snapshot is wrong");
}
