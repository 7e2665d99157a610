// Which of another compiler's frames is which of our coroutines? Most have the same symbol, but compilers mangle
// lambdas and constrained templates differently.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "model/layout.h"
#include "model/report.h"

namespace corosize {

/// For each coroutine, its key in `theirs.frames`, or "". The locations of both must be relative to one root.
std::vector<std::string> pairSymbols(llvm::ArrayRef<Definition> coroutines, const Layouts& theirs);

struct Part {
  enum Kind { Other, Resume, Destroy, Cleanup };  ///< Clang destroys an elided frame with its cleanup.
  llvm::StringRef owner;
  Kind kind = Other;
};

/// The function that a part or a clone belongs to.
///
///   Clang: _Z1fv.resume    GCC: _Z1fPZ1fvE11_Z1fv.Frame.actor, in which 11 is the length of "_Z1fv.Frame"
Part partNamed(llvm::StringRef symbol);

}  // namespace corosize
