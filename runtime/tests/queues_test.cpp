#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <vector>

#include "local_queue.hpp"
#include "timer_queue.hpp"
#include "worker_statistics.hpp"

namespace corosize::detail {
namespace {

using namespace std::chrono_literals;

TEST_CASE("257 pushes overflow once and lose nothing") {
  std::array<int, 257> items{};
  std::vector<int*> seen;
  int overflows = 0;
  LocalQueue<int> queue;
  for (int& item : items) {
    queue.push(&item, [&](int* const* moved, std::size_t count) {
      ++overflows;
      seen.assign(moved, moved + count);
    });
  }
  CHECK(overflows == 1);
  CHECK(seen.size() == 129);
  while (int* item = queue.pop()) seen.push_back(item);
  std::sort(seen.begin(), seen.end());
  CHECK(seen.size() == 257);
  CHECK(std::adjacent_find(seen.begin(), seen.end()) == seen.end());
}

TEST_CASE("a thief takes the older half, rounded up") {
  std::array<int, 5> items{};
  LocalQueue<int> victim;
  LocalQueue<int> thief;
  CHECK(victim.steal_into(thief).first == nullptr);
  for (int& item : items) victim.push(&item, [](int* const*, std::size_t) { FAIL("overflowed"); });
  const auto stolen = victim.steal_into(thief);
  CHECK((stolen.first == items.data() && stolen.count == 3));
  CHECK((thief.size() == 2 && thief.pop() == &items[1]));
  CHECK((victim.size() == 2 && victim.pop() == &items[3]));
}

TEST_CASE("the interval is 200 us over the mean poll time, between 2 and 127") {
  const auto settled_at = [](std::chrono::nanoseconds each) {
    GlobalQueueInterval interval(0);
    for (int i = 0; i < 200; ++i) interval.record_poll(each);
    return interval.ticks();
  };
  CHECK(settled_at(0ns) == 127);
  CHECK(settled_at(19us) == 10);
  CHECK(settled_at(1s) == 2);
}

TEST_CASE("timers fire by deadline and then by age, whatever is removed on the way") {
  struct Entry final : Waiter {
    Timer timer;
    std::vector<const Entry*>* fired = nullptr;
    void wake() noexcept override { fired->push_back(this); }
  };
  std::vector<Entry> entries(3000);
  std::vector<const Entry*> fired;
  std::vector<const Entry*> expected;
  TimerQueue queue;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i].fired = &fired;
    entries[i].timer.deadline = Clock::time_point(std::chrono::seconds(i * 7919 % 1009 % 500));
    queue.add(entries[i].timer, entries[i]);
  }
  const Clock::time_point first_batch(100s);
  queue.fire_due(first_batch);  // gives the heap some depth
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i % 3 == 0) queue.remove(entries[i].timer);
    if (i % 3 != 0 || entries[i].timer.deadline <= first_batch) expected.push_back(&entries[i]);
  }
  queue.fire_due(Clock::time_point(500s));
  std::sort(expected.begin(), expected.end(), [](const Entry* a, const Entry* b) {
    return a->timer.deadline != b->timer.deadline ? a->timer.deadline < b->timer.deadline : a < b;
  });
  CHECK(fired == expected);
  CHECK(queue.next_deadline() == Clock::time_point::max());
}

}  // namespace
}  // namespace corosize::detail
