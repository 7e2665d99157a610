// Compares the runtime with Asio's coroutines on its thread pool. Exits with 1 if a target is missed.
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "scenarios.hpp"

namespace {

constexpr long kOperations = 100'000;
constexpr std::size_t kRounds = 21;
constexpr long kSleepers = 1'000'000;
constexpr double kMaxOverhead = 128;

double nanoseconds_each(Scenarios::Run run, unsigned threads) {
  const auto start = std::chrono::steady_clock::now();
  const long done = run(threads, kOperations);
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  if (done != kOperations) {
    std::fprintf(stderr, "only %ld of %ld operations completed\n", done, kOperations);
    std::exit(2);
  }
  return elapsed.count() / kOperations;
}

// Whatever else the machine does can only add to a time.
double best(const std::array<double, kRounds>& times) { return std::ranges::min(times); }

bool compare(const char* name, Scenarios::Run Scenarios::* scenario, unsigned threads) {
  std::array<double, kRounds> ours{};
  std::array<double, kRounds> theirs{};
  // Alternating, so that a change in the machine's load falls on both.
  for (std::size_t round = 0; round < kRounds; ++round) {
    ours[round] = nanoseconds_each(on_corosize.*scenario, threads);
    theirs[round] = nanoseconds_each(on_asio.*scenario, threads);
  }
  const double speedup = best(theirs) / best(ours);
  std::printf("%-26s %7u %12.0f %9.0f %8.2fx%s\n", name, threads, best(ours), best(theirs), speedup,
              speedup >= 1 ? "" : "  MISSED");
  return speedup >= 1;
}

// Cores differ in speed, and each side would otherwise get whichever was idle. New threads inherit this.
void stay_on_this_core() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) std::perror("cannot stay on one core");
}

// In a child process: this needs a fresh heap, and it turns the frame meter on for good.
bool check_sleeping_tasks() {
  const pid_t child = fork();
  if (child == 0) {
    const SleepingCost cost = measure_sleeping_tasks(kSleepers);
    const double overhead = cost.resident - static_cast<double>(cost.frame);
    std::printf("%ld sleeping tasks: a frame of %zu B and %.1f B more each (at most %.0f)%s\n\n", kSleepers, cost.frame,
                overhead, kMaxOverhead, overhead <= kMaxOverhead ? "" : "  MISSED");
    std::exit(overhead <= kMaxOverhead ? 0 : 1);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

int main() {
  bool met = check_sleeping_tasks();
  std::printf("%-26s %7s %12s %9s %9s\n", "per operation", "threads", "corosize ns", "Asio ns", "speed-up");
  for (const unsigned threads : {std::max(2U, std::thread::hardware_concurrency()), 1U}) {
    if (threads == 1) stay_on_this_core();
    met &= compare("spawn, then join", &Scenarios::spawn_then_join, threads);
    met &= compare("spawn 1000, then join all", &Scenarios::spawn_batch_then_join, threads);
    met &= compare("yield, among 100 tasks", &Scenarios::yield, threads);
    met &= compare("channel round trip", &Scenarios::ping_pong, threads);
  }
  return met ? 0 : 1;
}
