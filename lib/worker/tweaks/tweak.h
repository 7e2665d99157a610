// What every fix has. propose.cpp lists them.
#pragma once

#include <llvm/ADT/BitVector.h>

#include "worker/tweaks/subject.h"

namespace corosize {

struct Tweak {
  /// Whether it is for this kind of occupant of the frame. It is asked about locals and temporaries only.
  bool (*applies)(const Subject& subject, const Placement& placement);

  /// The ways to write it, the plainest first. The error is the refusal.
  llvm::Expected<Variants> (*propose)(const Subject& subject, const Placement& placement);

  /// It keeps the object and costs an allocation, so it is offered only where none before it in the table is safe.
  bool usesHeap = false;
};

/// A fix that is about statements, and not about one object.
struct Offer {
  Variants variants;
  Span span;        ///< The statements whose objects are to leave the frame.
  Bytes bytes = 0;  ///< What they hold.
};

struct FrameTweak {
  /// `gone` are the placements for which there is a safe Tweak. It may add refusals and advice.
  std::vector<Offer> (*propose)(const Subject& subject, const llvm::BitVector& gone, Remedies& remedies);

  /// It makes new coroutines.
  bool splits = false;
};

/// A variable of the body, or a temporary that one keeps alive.
inline bool isLocal(const Subject& subject, const Placement& placement) {
  return placement.object && subject.object(*placement.object).kind == ObjectKind::Local;
}

}  // namespace corosize
