// The process-wide meter: its switch, its lock, and the report at exit.
#include "corosize/frame_meter.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <string>
#include <utility>

#include "corosize/frame_report.hpp"
#include "frame_ledger.hpp"

namespace corosize {
namespace {

struct Meter {
  std::mutex mutex;
  detail::FrameLedger ledger;
  std::size_t unrecorded = 0;
  std::string output;
  pid_t process = 0;
};

// Never destroyed: static destructors and detached threads may still release frames.
Meter& meter() {
  static auto* const instance = new Meter;
  return *instance;
}

constinit thread_local const void* current_root = nullptr;

template <class Event>
void record(Event event) noexcept {
  const std::lock_guard lock(meter().mutex);
  try {
    event(meter().ledger);
  } catch (const std::exception&) {
    ++meter().unrecorded;
  }
}

void write_at_exit() {
  if (getpid() != meter().process) return;  // a forked child must not replace its parent's report
  try {
    write_frame_report(frame_report(), meter().output);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "corosize: COROSIZE_FRAMES: %s\n", error.what());
  }
}

// Before the program's own static objects, so that the report is written after their destructors.
[[gnu::constructor(101)]] void start_from_environment() {
  const char* const path = secure_getenv("COROSIZE_FRAMES");
  if (!path || !*path) return;
  // The program may change directory before it exits.
  if (char* const directory = *path == '/' ? nullptr : getcwd(nullptr, 0)) {
    meter().output = std::string(directory) + '/';
    std::free(directory);
  }
  meter().output += path;
  meter().process = getpid();
  start_frame_meter();
  std::atexit(write_at_exit);
}

}  // namespace

namespace detail {

constinit std::atomic<bool> frame_meter_started{false};

void record_allocation(void* frame, std::size_t size) noexcept {
  record([&](FrameLedger& ledger) { ledger.allocate(frame, size, current_root); });
}

void record_release(void* frame) noexcept {
  record([&](FrameLedger& ledger) { ledger.release(frame); });
}

void record_root(const void* frame) noexcept {
  record([&](FrameLedger& ledger) { ledger.make_root(frame); });
}

void record_adoption(const void* frame) noexcept {
  record([&](FrameLedger& ledger) { ledger.adopt(frame, current_root); });
}

}  // namespace detail

void start_frame_meter() {
  meter();                                                             // so that recording cannot fail to create it
  detail::frame_meter_started.store(true, std::memory_order_relaxed);  // see metering()
}

FrameReport frame_report() {
  const std::lock_guard lock(meter().mutex);
  FrameReport report = meter().ledger.report();
  report.unrecorded = meter().unrecorded;
  return report;
}

FrameRootScope::FrameRootScope(std::coroutine_handle<> root) noexcept
    : outer_(std::exchange(current_root, root.address())) {
  if (detail::metering()) detail::record_root(root.address());
}

FrameRootScope::~FrameRootScope() { current_root = outer_; }

}  // namespace corosize
