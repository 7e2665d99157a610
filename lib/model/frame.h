// What is in one coroutine's frame, and at which suspensions. docs/json.md describes each field.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/location.h"
#include "model/reason.h"
#include "support/bytes.h"

namespace corosize {

/// Why bytes are in a frame.
enum class Cause {
  Header,
  Promise,
  Padding,
  Parameter,
  UsedAfter,
  Borrowed,
  Destructor,
  Awaiter,
  InScope,
  Temporary,
  CallArgument,
  Loop,
  Inlined,
  ChildFrame,
  Spill,
  Compiler,
  Unexplained,
};

/// A part of a large object that holds many of its bytes.
struct Member {
  std::string path;  ///< ".headers.storage"
  std::string type;
  Bytes size = 0;
  Location location;
  std::string sizedBy;  ///< The macro or constant in its declaration that sets its size.
};

struct Occupant {
  std::string name;
  std::string type;
  Bytes size = 0;
  Bytes align = 0;  ///< 0 for what the source does not declare.
  Location location;
  Cause cause = Cause::Unexplained;
  Reason detail;                 ///< The cause, for this object.
  std::vector<unsigned> held;    ///< Indices of the states at which it has storage.
  std::vector<unsigned> needed;  ///< Those of them at which it is still needed.
  std::vector<Member> members;
  std::optional<Location> call;  ///< The call that brought an inlined local or a child frame in.
  std::string child;             ///< The symbol of an elided child.
};

struct Slot {
  Bytes offset = 0;
  Bytes size = 0;
  std::vector<Occupant> occupants;  ///< Largest first; never empty.
  Reason unshared;                  ///< Why it exists, if its occupants would fit into another slot's idle times.
};

enum class StateKind { Initial, Await, Yield, Final };

struct LiveObject {
  std::string name;
  Bytes size = 0;
  bool needed = false;
};

struct State {
  StateKind kind = StateKind::Await;
  unsigned line = 0;
  unsigned column = 0;
  Bytes bytes = 0;
  std::vector<LiveObject> live;
  std::optional<unsigned> index;       ///< What the frame holds while it is suspended here, if that is known.
  std::vector<unsigned> otherIndices;  ///< Those of the copies that the optimiser has made of this suspension.
};

/// Bytes that every frame has, whatever its code does.
inline bool isOverhead(Cause cause) {
  return cause == Cause::Header || cause == Cause::Promise || cause == Cause::Padding;
}

}  // namespace corosize
