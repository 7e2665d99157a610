// Records the coroutine frames that a program really allocates. Works with any coroutine type:
//
//   struct promise_type : corosize::MeteredFrame { ... };
//
// The meter is off until the program starts with COROSIZE_FRAMES=FILE or calls start_frame_meter().
#pragma once

#include <atomic>
#include <coroutine>
#include <cstddef>
#include <new>

namespace corosize {
namespace detail {

extern std::atomic<bool> frame_meter_started;

// Relaxed: the meter has its own lock, and ignores a frame whose allocation it missed.
inline bool metering() noexcept { return frame_meter_started.load(std::memory_order_relaxed); }

void record_allocation(void* frame, std::size_t size) noexcept;
void record_release(void* frame) noexcept;
// Makes `frame` a root, charged to the labels now in force.
void record_root(const void* frame) noexcept;
// Moves `frame` to the root and the labels now in force.
void record_adoption(const void* frame) noexcept;

}  // namespace detail

void start_frame_meter();

// For promise types with an allocator of their own: call these from its operator new and operator delete.
inline void note_frame_allocated(void* frame, std::size_t size) noexcept {
  if (detail::metering()) [[unlikely]]
    detail::record_allocation(frame, size);
}
inline void note_frame_released(void* frame) noexcept {
  if (detail::metering()) [[unlikely]]
    detail::record_release(frame);
}

// Empty, and all records are kept beside the frames, so adopting it changes no size.
struct MeteredFrame {
  static void* operator new(std::size_t size) {
    void* frame = ::operator new(size);
    note_frame_allocated(frame, size);
    return frame;
  }
  static void operator delete(void* frame) noexcept {
    note_frame_released(frame);
    ::operator delete(frame);
  }
};

// Charges the frames that this thread allocates to `root`. The runtime opens one for each poll; another executor
// can open one around each resumption.
class FrameRootScope {
 public:
  explicit FrameRootScope(std::coroutine_handle<> root) noexcept;
  FrameRootScope(const FrameRootScope&) = delete;
  FrameRootScope& operator=(const FrameRootScope&) = delete;
  ~FrameRootScope();

 private:
  const void* outer_;
};

}  // namespace corosize
