// Which variables does a frame hold, where, and at which suspensions?
//
// A report knows that exactly. Without one, GCC's frame type names every variable, and Clang's optimised code gives
// the places of some; a variable then counts as alive from its declaration to the last line of its block.
#pragma once

#include <set>

#include "inspect/types.h"
#include "model/report.h"

namespace corosize {

struct Shape;

struct Variable {
  std::string name;
  Bytes offset = 0;
  Bytes size = 0;
  DebugType type;           ///< Null if it is not known.
  bool isDeclared = false;  ///< It is a parameter or a named local.
  bool isParameter = false;
  std::optional<std::set<unsigned>> indices;  ///< The suspensions at which it has a value, if that is known.
  std::optional<std::set<unsigned>> judged;   ///< If so, nothing is known of any but these.

  /// Otherwise the frame holds only a part of it here, such as one pointer of a shared_ptr.
  bool isWhole() const { return type && (bytesOf(type) == size || bytesOf(type) == 0); }
  bool mayLiveAt(unsigned index) const {
    return !indices || indices->contains(index) || (judged && !judged->contains(index));
  }
  bool livesAt(unsigned index) const { return indices ? indices->contains(index) : isParameter; }
};

struct FrameVariables {
  std::vector<Variable> all;
};

/// `resume` is the address in the file of the coroutine's resume function. `analysed` may be null.
FrameVariables findVariables(llvm::DWARFContext& debug, Address resume, const Shape& shape, const Coroutine* analysed);

}  // namespace corosize
