#include <stdexcept>
#include <string>
#include <vector>

#include "fixtures.hpp"

namespace corosize::testing {
namespace {

using namespace std::chrono_literals;

std::string in_force() {
  const Labels labels = Labels::current();
  std::string text;
  for (const auto& [key, value] : labels.list()) text.append(key).append("=").append(value).append(";");
  return text;
}

Task<std::string> observe() {
  co_await yield_now();
  co_return in_force();
}

TEST_CASE("scopes nest, the innermost first, and restore what they hid") {
  {
    const ScopedLabels outer(Labels::of({{"user", "ann"}, {"page", "1"}, {"user", "ignored"}}));
    {
      const ScopedLabels inner("page", "");
      CHECK(in_force() == "page=;user=ann;");
    }
    CHECK(in_force() == "user=ann;page=1;");
    CHECK_FALSE(Labels::current().find("other"));
  }
  CHECK(Labels::current().empty());
}

TEST_CASE("a spawned task inherits only on request") {
  const auto body = []() -> Task<> {
    const std::string plain = co_await spawn(observe());
    const std::string heir = co_await spawn(observe(), Labels::current().with("b", "2"));
    const std::string blocking = co_await spawn_blocking(in_force, Labels::current());
    CHECK(plain.empty());
    CHECK(heir == "b=2;a=1;");
    CHECK(blocking == "a=1;");
  };
  const ScopedLabels scope("a", "1");
  block_on(body());
  CHECK(in_force() == "a=1;");
}

TEST_CASE("children of when_all keep their labels apart") {
  const auto body = []() -> Task<> {
    const ScopedLabels scope("job", "x");
    const Labels left("side", "left");
    const Labels right("side", "right");
    const auto [a, b, c] = co_await when_all(with_labels(left, observe()), with_labels(right, observe()), observe());
    CHECK(a == "side=left;job=x;");
    CHECK(b == "side=right;job=x;");
    CHECK(c == "job=x;");
    CHECK(in_force() == "job=x;");
  };
  block_on(body());
}

Task<int> count_wrong_labels(std::string id) {
  const bool labelled = !id.empty();
  const std::string expected = labelled ? "step=on;id=" + id + ";" : "";
  const ScopedLabels scope(labelled ? Labels("step", "on") : Labels());
  int wrong = 0;
  for (int i = 0; i < 100; ++i) {
    if (i % 10 == 0) co_await sleep(10us);
    co_await yield_now();
    wrong += in_force() != expected;
  }
  co_return wrong;
}

TEST_CASE("labels follow their task between workers, and reach no other task") {
  Runtime runtime(kFourWorkers);
  std::vector<JoinHandle<int>> handles;
  for (int i = 0; i < 20; ++i) {
    handles.push_back(runtime.spawn(count_wrong_labels(std::to_string(i)), {"id", std::to_string(i)}));
    handles.push_back(runtime.spawn(count_wrong_labels("")));
  }
  for (auto& handle : handles) CHECK(handle.join() == 0);
}

TEST_CASE("destroying a suspended task leaves the thread's labels alone") {
  std::atomic<int> destroyed = 0;
  const auto nested = [&]() -> Task<> {
    const ScopedLabels scope("outer", "1");
    const Labels inner("inner", "2");
    co_await when_all(with_labels(inner, sleep_for_ever(Probe(destroyed))), observe());
  };
  const auto pause = []() -> Task<> { co_await sleep(1ms); };
  const ScopedLabels scope("thread", "main");
  {
    Runtime runtime(kSimulated);
    runtime.spawn(nested(), {"task", "0"});
    runtime.block_on(pause());
  }
  CHECK(destroyed == 1);
  CHECK(in_force() == "thread=main;");
}

}  // namespace
}  // namespace corosize::testing
