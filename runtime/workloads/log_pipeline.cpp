// Log lines flow through generic stages: read, parse, filter, batch, compress, count.
#include <cstdio>
#include <string>
#include <vector>

#include "generator.hpp"
#include "workloads.hpp"

namespace workloads::logs {

using namespace corosize;

constexpr int kLines = 400;

struct Record {
  int level = 0;
  int sequence = 0;
  char message[56] = {};
};

Generator<std::string> read_lines(int count) {
  for (int i = 0; i < count; ++i) {
    char line[256];
    std::snprintf(line, sizeof line, "%d %d disk-%d", i % 4, i, i % 7);
    co_yield line;
  }
}

Generator<std::string_view> split(std::string_view text, char separator) {
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    co_yield text.substr(0, end);
    text.remove_prefix(end + 1);
  }
  co_yield text;
}

template <class T>
Task<> feed(Generator<T> source, Sender<T> out) {
  while (std::optional<T> item = source.next()) co_await out.send(std::move(*item));
}

template <class In, class Out, class Function>
Task<> transform(Receiver<In> in, Sender<Out> out, Function function) {
  for (;;) {
    std::optional<In> item = co_await in.receive();
    if (!item) break;
    Out result = co_await function(std::move(*item));
    co_await out.send(std::move(result));
  }
}

template <class T, class Predicate>
Task<> filter(Receiver<T> in, Sender<T> out, Predicate keep) {
  for (;;) {
    std::optional<T> item = co_await in.receive();
    if (!item) break;
    if (keep(*item)) co_await out.send(std::move(*item));
  }
}

template <class T>
Task<> batch(Receiver<T> in, Sender<std::vector<T>> out, std::size_t size) {
  std::vector<T> items;
  for (bool open = true; open;) {
    std::optional<T> item = co_await in.receive();
    open = item.has_value();
    if (open) items.push_back(std::move(*item));
    if (items.size() < (open ? size : 1)) continue;
    co_await out.send(std::move(items));
    items = std::vector<T>();
  }
}

template <class T>
Task<T> total(Receiver<T> in) {
  T sum{};
  for (;;) {
    const std::optional<T> item = co_await in.receive();
    if (!item) co_return sum;
    sum += *item;
  }
}

Task<Record> parse(std::string line) {
  Generator<std::string_view> fields = split(line, ' ');
  Record record;
  record.level = std::stoi(std::string(fields.next().value()));
  record.sequence = std::stoi(std::string(fields.next().value()));
  co_await consume_budget();
  fields.next().value().copy(record.message, sizeof record.message - 1);
  co_return record;
}

Task<std::uint32_t> compress(const std::vector<Record>& records) {
  std::uint32_t digest = 0;
  for (const Record& record : records) {
    {
      char window[1024] = {};
      std::snprintf(window, sizeof window, "%d%s", record.sequence, record.message);
      digest ^= checksum(window, sizeof window);
    }
    co_await consume_budget();
  }
  co_return digest;
}

Task<> upload(std::uint32_t digest, int attempt) {
  co_await network_delay(static_cast<int>(digest % 20));
  expect(attempt > 1, "the archive is busy");
}

Task<int> archive(std::vector<Record> records) {
  const std::uint32_t digest = co_await unconstrained(compress(records));
  co_await with_retries<void>(3, [digest](int attempt) { return upload(digest, attempt); });
  co_return static_cast<int>(records.size());
}

}  // namespace workloads::logs

corosize::Task<> workloads::run_log_pipeline() {
  using namespace logs;
  auto lines = bounded_channel<std::string>(8);
  auto records = bounded_channel<Record>(8);
  auto errors = bounded_channel<Record>(8);
  auto batches = bounded_channel<std::vector<Record>>(2);
  auto sizes = bounded_channel<int>(8);
  const Labels labels = Labels::current();
  const auto is_error = [](const Record& record) { return record.level == 3; };
  spawn(feed(read_lines(kLines), std::move(lines.sender)), labels);
  spawn(transform(std::move(lines.receiver), std::move(records.sender), parse), labels);
  spawn(filter(std::move(records.receiver), std::move(errors.sender), is_error), labels);
  spawn(batch(std::move(errors.receiver), std::move(batches.sender), 16), labels);
  spawn(transform(std::move(batches.receiver), std::move(sizes.sender), archive), labels);
  const int archived = co_await spawn(total(std::move(sizes.receiver)), labels);
  expect(archived == kLines / 4, "records were lost");
}
