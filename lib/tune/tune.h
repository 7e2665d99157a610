// One change, many frames: turns each knob of a project, compiles what that can affect, and ranks the results.
#pragma once

#include "fix/trial.h"
#include "tune/members.h"

namespace corosize {

struct Resized {
  const Coroutine* coroutine = nullptr;  ///< As it is now.
  Bytes size = 0;
};

/// A call whose frame is an allocation on one side of an experiment, and lies in its caller's on the other.
struct MovedCall {
  const Coroutine* caller = nullptr;
  const Call* call = nullptr;  ///< As it is now.
  Bytes bytes = 0;             ///< Of the child, where it is elided.
};

/// Over all listed frames whose sizes are exact. With a measurement, these are the bytes and allocations of the
/// program.
struct Totals {
  Bytes bytes = 0;
  std::size_t allocations = 0;  ///< The calls in them that allocate a frame.
};

struct Effect {
  Totals after;
  std::vector<Resized> better;  ///< The largest change first.
  std::vector<Resized> worse;
  std::vector<MovedCall> calls;
};

struct Experiment {
  const Knob* knob = nullptr;
  const Setting* setting = nullptr;  ///< Null if the knob has none.
  Effect effect;
  Reason failure;  ///< Why it has no effect to show.
};

struct Tuning {
  Tuning() = default;
  Tuning(Tuning&&) = default;  // A copy would point into the original.
  Tuning& operator=(Tuning&&) = default;

  Totals before;
  std::vector<Knob> knobs;
  std::vector<Experiment> experiments;  ///< Best first.
  std::vector<Experiment> fruitless;
  /// The best setting of each knob that saves bytes, and what they do when they are compiled together.
  std::vector<const Setting*> chosen;
  Effect together;
  std::vector<MemberCost> members;
  bool hasLive = false;
  bool hasProfile = false;
  std::size_t approximate = 0;  ///< Listed frames that take no part, since their compiler gave no size.
};

/// The result points into `report`.
llvm::Expected<Tuning> tune(const Report& report, const Workbench& bench);

}  // namespace corosize
