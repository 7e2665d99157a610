// What the frame meter has seen so far.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace corosize {

struct CoroutineIdentity {
  std::string symbol;        // mangled name of the coroutine; empty if the module is stripped
  std::string unit;          // source file name, if `symbol` has internal linkage and so may be ambiguous
  std::string module;        // path of the executable or shared library
  std::uint64_t offset = 0;  // link-time address of the coroutine's destroy function in `module`
};

struct CoroutineFrames {
  CoroutineIdentity identity;
  std::size_t size = 0;
  std::size_t allocations = 0;
  std::size_t alive = 0;
  std::size_t peak_alive = 0;
  std::size_t root_tasks = 0;       // how many of its frames were the root of a task
  std::size_t root_peak_bytes = 0;  // the most frame bytes alive under any one of those, its own included
};

struct LabelFrames {
  std::string key;
  std::string value;
  std::size_t bytes = 0;
  std::size_t peak_bytes = 0;
};

struct FrameReport {
  std::vector<CoroutineFrames> coroutines;  // by symbol, unit and size
  std::vector<LabelFrames> labels;          // by key and value
  std::size_t peak_bytes = 0;
  std::size_t unrecorded = 0;  // events lost because the meter itself ran out of memory
};

FrameReport frame_report();

std::string to_json(const FrameReport& report);

// Replaces `path` atomically. Throws std::system_error.
void write_frame_report(const FrameReport& report, const std::string& path);

}  // namespace corosize
