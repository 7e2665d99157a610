// An allocator rounds a request up to a size class, so the last few bytes of a frame can cost many.
//
// From 128 bytes up, jemalloc has four classes for each doubling: 1024, 1280, 1536, 1792, 2048. Below that, the steps
// are too small to matter.
#pragma once

#include <bit>

#include "model/report.h"

namespace corosize {

/// The largest request that glibc serves from its per-thread cache.
constexpr Bytes kGlibcCacheLimit = 1032;

struct SizeClass {
  Bytes below = 0;  ///< The largest class that is too small,
  Bytes taken = 0;  ///< and the next.
};

inline std::optional<SizeClass> classOf(Bytes size) {
  if (size <= 128) return std::nullopt;
  const Bytes step = std::bit_floor(size - 1) / 4;
  const Bytes below = (size - 1) / step * step;
  return SizeClass{below, below + step};
}

/// Its class, if it uses at most a quarter of what that adds to the one below.
inline std::optional<SizeClass> classJustMissed(const Frame& frame) {
  const std::optional<SizeClass> found = frame.approximate || !frame.allocates ? std::nullopt : classOf(frame.size);
  return found && frame.size - found->below <= (found->taken - found->below) / 4 ? found : std::nullopt;
}

/// Empty unless it has just missed one.
inline Reason sizeClassRemark(const Frame& frame) {
  const std::optional<SizeClass> missed = classJustMissed(frame);
  if (!missed) return {};
  const bool missesCache = frame.size > kGlibcCacheLimit && missed->below < kGlibcCacheLimit;
  return reason(Code::OverSizeClass, frame.size - missed->below, missed->below, missed->taken,
                missesCache ? std::to_string(kGlibcCacheLimit) : "");
}

/// What a frame must lose to drop into a smaller class or to meet its budget, whichever is less.
inline std::optional<Bytes> bytesToNextLimit(Bytes size, Bytes budget) {
  const Bytes limit = std::max(classOf(size).value_or(SizeClass()).below, size > budget ? budget : 0);
  return limit == 0 ? std::nullopt : std::optional(size - limit);
}

}  // namespace corosize
