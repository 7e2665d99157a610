#include <unistd.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

#include "corosize/corosize.hpp"
#include "scenarios.hpp"

namespace {

using namespace corosize;

Task<long> one() { co_return 1; }

Task<long> spawn_then_join(long operations) {
  long done = 0;
  for (long i = 0; i < operations; ++i) done += co_await spawn(one());
  co_return done;
}

Task<long> spawn_batch_then_join(long operations) {
  long done = 0;
  std::vector<JoinHandle<long>> handles;
  for (long batch = 0; batch < operations / kBatch; ++batch) {
    for (long i = 0; i < kBatch; ++i) handles.push_back(spawn(one()));
    for (auto& handle : handles) done += co_await handle;
    handles.clear();
  }
  co_return done;
}

Task<long> yielder(long times) {
  for (long i = 0; i < times; ++i) co_await yield_now();
  co_return times;
}

Task<long> yield(long operations) {
  std::vector<JoinHandle<long>> handles(kYielders);
  for (auto& handle : handles) handle = spawn(yielder(operations / kYielders));
  long done = 0;
  for (auto& handle : handles) done += co_await handle;
  co_return done;
}

Task<> answer(Receiver<long> pings, Sender<long> pongs) {
  while (const auto ball = co_await pings.receive()) co_await pongs.send(*ball + 1);
}

Task<long> ping_pong(long operations) {
  auto pings = bounded_channel<long>(1);
  auto pongs = bounded_channel<long>(1);
  spawn(answer(std::move(pings.receiver), std::move(pongs.sender)));
  long ball = 0;
  for (long i = 0; i < operations; ++i) {
    co_await pings.sender.send(ball);
    ball = *co_await pongs.receiver.receive();
  }
  co_return ball;
}

template <Task<long> (*Scenario)(long)>
long run(unsigned threads, long operations) {
  return Runtime({.workers = threads}).block_on(Scenario(operations));
}

Task<> sleeper(std::atomic<long>& started) {
  ++started;
  co_await sleep(std::chrono::hours(1));
}

long resident_bytes() {
  long size = 0;
  long pages = 0;
  std::ifstream("/proc/self/statm") >> size >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

const Scenarios on_corosize = {run<spawn_then_join>, run<spawn_batch_then_join>, run<yield>, run<ping_pong>};

SleepingCost measure_sleeping_tasks(long tasks) {
  SleepingCost cost;
  std::atomic<long> started = 0;
  Runtime runtime;
  const long before = resident_bytes();
  for (long i = 0; i < tasks; ++i) runtime.spawn(sleeper(started));
  while (started < tasks) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  cost.resident = static_cast<double>(resident_bytes() - before) / static_cast<double>(tasks);

  // Only now, because the meter's own records would count as resident.
  start_frame_meter();
  runtime.spawn(sleeper(started));
  cost.frame = frame_report().coroutines.at(0).size;
  return cost;
}
