// The meter's books: which frames are alive, and whom each is charged to. The caller holds the lock.
//
// An allocation function is not told which coroutine calls it, but the frame says so a moment later: under the
// coroutine ABI of Clang and GCC, its second word is the address of its destroy function. Unlike the first word, that
// one is never cleared. So a new frame is zeroed and is listed as unnamed, and each later event names
// the frames whose word has been set. Counts fall only at a release, which does this first, so no peak is missed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "corosize/frame_report.hpp"
#include "coroutine_symbols.hpp"

namespace corosize::detail {

class FrameLedger {
 public:
  // `root` is a frame's address, or null. The labels are those in force on the calling thread.
  void allocate(void* address, std::size_t size, const void* root);
  void release(const void* address);
  void make_root(const void* address);
  void adopt(const void* address, const void* root);

  FrameReport report();

 private:
  struct Tally {
    std::size_t bytes = 0;
    std::size_t peak = 0;

    void add(std::size_t size);
  };

  struct Root {
    Tally tally;
    std::uint64_t charges = 0;
  };

  struct Frame {
    std::size_t size = 0;
    CoroutineFrames* coroutine = nullptr;  // null while unnamed
    std::uint64_t root = 0;                // a key of roots_, which may have ended
    bool is_root = false;
    // The root's last charges can be undone, so frames that are made only to be spawned do not raise its peak.
    std::uint64_t charge_number = 0;
    std::size_t peak_before = 0;
    std::vector<Tally*> labels;
  };

  void name_new_frames();
  void name(Frame& frame, std::uintptr_t destroy_function);
  void charge(Frame& frame, std::uint64_t root);
  void discharge(Frame& frame, bool as_if_never_charged);
  std::vector<Frame*> with_held_frames(const void* address);
  std::uint64_t root_of(const void* address);

  std::unordered_map<const void*, Frame> frames_;
  std::vector<const void*> unnamed_;
  std::unordered_map<std::uint64_t, Root> roots_;
  std::uint64_t last_root_ = 0;
  std::map<std::pair<std::string, std::string>, Tally> labels_;
  Tally total_;

  // Each unit can have its own copy of an inline coroutine's destroy function, so several may share a record.
  std::map<std::pair<std::uintptr_t, std::size_t>, CoroutineFrames*> by_destroy_function_;
  // By symbol, unit, size, module, and the offset where the symbol alone is not enough.
  std::map<std::tuple<std::string, std::string, std::size_t, std::string, std::uint64_t>, CoroutineFrames> coroutines_;
  CoroutineSymbols symbols_;
};

}  // namespace corosize::detail
