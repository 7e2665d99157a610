// Runs the shipped LocalQueue and Idle under Relacy, which tries many thread schedules and lets loads see stale
// values, as the C++ memory model allows. A lost wake shows as a deadlock, a missing order as a data race.
#include <array>
#include <cstdio>
#include <sstream>

#include "idle.hpp"
#include "local_queue.hpp"
#include "relacy_sync.hpp"

namespace corosize::testing {
namespace {

// Stands for a task. Relacy reports an access to it that is not ordered after the previous one.
struct Item {
  rl::var<int> runs;
};

// Small, so that it wraps and overflows within a few steps.
using Queue = detail::LocalQueue<Item, 4, RelacySync>;
using Idle = detail::Idle<RelacySync>;

void run(Item* item) {
  if (item) item->runs(at())++;
}

void push(Queue& queue, Item& item) {
  item.runs(at()) = 0;
  queue.push(&item, [](Item* const* moved, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) run(moved[i]);
  });
}

// An owner pushes, pops and overflows, while two thieves steal from it and from each other.
struct EveryItemRunsOnce : rl::test_suite<EveryItemRunsOnce, 3> {
  std::array<Queue, 3> queues;
  std::array<Item, 9> items;

  void thread(unsigned index) {
    Queue& own = queues[index];
    if (index == 0) {
      for (std::size_t i = 0; i < items.size(); ++i) {
        push(own, items[i]);
        if (i == 5) run(own.pop());
      }
    } else {
      for (const unsigned victim : {0U, 3 - index, 0U}) {
        run(queues[victim].steal_into(own).first);
        while (Item* item = own.pop()) run(item);
      }
    }
    while (Item* item = own.pop()) run(item);
  }

  void after() {
    for (Item& item : items) RL_ASSERT(item.runs(at()) == 1);
  }
};

// Thread 0 is a worker stuck in a poll that queues two tasks. Each of those also never ends, so both of the other
// workers must wake: the second is often woken only by the first, when it stops searching.
struct NoTaskWaitsWhileAWorkerSleeps : rl::test_suite<NoTaskWaitsWhileAWorkerSleeps, 3> {
  Idle idle;
  std::array<Queue, 3> queues;
  std::array<Item, 2> items;

  void thread(unsigned index) {
    if (index == 0) {
      for (Item& item : items) {
        push(queues[0], item);
        idle.work_added();
      }
      return;
    }
    idle.start_searching();
    Item* item = nullptr;
    while ((item = queues[0].steal_into(queues[index]).first) == nullptr) {
      idle.sleep([&] { return !queues[0].empty(); }, [] { return Idle::kNever; });
    }
    idle.stop_searching();
    run(item);
  }

  void after() {
    for (Item& item : items) RL_ASSERT(item.runs(at()) == 1);
  }
};

// Thread 0 sets two timers, whose tasks never end. One sleeper must wake for the first, and then the other must take
// over the watch for the second.
struct SomeSleeperKeepsTime : rl::test_suite<SomeSleeperKeepsTime, 3> {
  static constexpr Idle::TimePoint kDeadline{};
  Idle idle;
  RelacySync::Atomic<int> timers_set;

  void thread(unsigned index) {
    if (index == 0) {
      timers_set.store(1, std::memory_order_relaxed);
      idle.watch(kDeadline);
      return;
    }
    const auto deadline = [&] { return timers_set.load(std::memory_order_relaxed) ? kDeadline : Idle::kNever; };
    idle.start_searching();
    for (timed_out[index] = false; !timed_out[index];) idle.sleep([] { return false; }, deadline);
    idle.stop_searching();
  }
};

struct StopWakesEveryone : rl::test_suite<StopWakesEveryone, 3> {
  Idle idle;
  RelacySync::Atomic<int> stopping;

  void thread(unsigned index) {
    if (index == 0) {
      stopping.store(1, std::memory_order_relaxed);
      idle.stop();
      return;
    }
    idle.start_searching();
    while (!stopping.load(std::memory_order_relaxed)) idle.sleep([] { return false; }, [] { return Idle::kNever; });
    idle.stop_searching();
  }
};

// Relacy takes over operator new during a run, so its output must not allocate.
class Transcript : public std::streambuf {
 public:
  Transcript() { setp(text_.data(), text_.data() + text_.size() - 1); }
  const char* text() const { return text_.data(); }

 private:
  std::array<char, 1 << 16> text_{};
};

// A model must hold as the code stands, and must fail with weakened orders.
template <class Model>
bool check(const char* name, Weakened weakening = Weakened::nothing) {
  weakened = weakening;
  Transcript transcript;
  std::ostream output(&transcript);
  std::ostream silence(nullptr);
  rl::test_params parameters;
  parameters.iteration_count = 100'000;  // the random scheduler is seeded by the iteration, so runs repeat
  parameters.output_stream = &output;
  parameters.progress_stream = &silence;
  const bool holds = rl::simulate<Model>(parameters);
  const bool passed = holds == (weakening == Weakened::nothing);
  std::printf("%s %s: %s after %llu schedules\n", passed ? "ok    " : "FAILED", name,
              rl::test_result_str(parameters.test_result), static_cast<unsigned long long>(parameters.stop_iteration));
  if (!passed) std::puts(transcript.text());
  return passed;
}

}  // namespace
}  // namespace corosize::testing

int main() {
  using namespace corosize::testing;
  bool passed = check<EveryItemRunsOnce>("every item runs once");
  passed &= check<NoTaskWaitsWhileAWorkerSleeps>("no task waits while a worker sleeps");
  passed &= check<SomeSleeperKeepsTime>("some sleeper keeps time");
  passed &= check<StopWakesEveryone>("stop wakes everyone");
  passed &= check<EveryItemRunsOnce>("the queue breaks with relaxed stores", Weakened::stores);
  passed &= check<NoTaskWaitsWhileAWorkerSleeps>("waking breaks with relaxed additions", Weakened::additions);
  return passed ? 0 : 1;
}
