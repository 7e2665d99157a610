// What the source says of one coroutine, as plain values.
#pragma once

#include <string>
#include <vector>

#include "model/report.h"
#include "worker/lifetime/kinds.h"

namespace corosize {

struct SourceObject {
  ObjectKind kind = ObjectKind::Local;
  std::string name;        ///< A temporary is named by its source text.
  std::string identifier;  ///< What compilers call a variable; "" for the unnamed.
  bool isVariable = false;
  std::string type;
  Bytes size = 0;
  Bytes align = 1;
  Bytes typeAlign = 1;    ///< Without what alignas or the ABI adds for this variable.
  Bytes statedAlign = 0;  ///< What alignas asks for this variable.
  Location location;
  std::vector<Location> debugLocations;  ///< Where Clang's line table may put it, the likeliest first.
  std::vector<Member> members;

  std::vector<unsigned> alive;     ///< Indices of states.
  std::vector<unsigned> reserved;  ///< Also those at which it has storage and is not initialised yet.
  std::vector<unsigned> needed;
  Need need = Need::None;  ///< The best of its reasons to be needed,
  Reason detail;           ///< and that reason, or its absence, in full.
  bool isScalar = false;
  bool addressTaken = false;
  bool escapes = false;  ///< Its address reaches code that the optimiser cannot see.
  bool inSuspendingLoop = false;
  bool besideSuspension = false;  ///< Its full expression or declaration contains one.
};

struct SourceState {
  StateKind kind = StateKind::Await;
  Location location;
  bool neverSuspends = false;  ///< await_ready() is a constant true.
  bool isInOrder = true;       ///< Any compiler comes to it after just those that stand before it.
};

struct SourceFrame {
  Bytes pointerSize = 8;
  SourceObject promise;
  std::vector<SourceObject> objects;
  std::vector<SourceState> states;
};

}  // namespace corosize
