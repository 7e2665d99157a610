// Is a unit worth parsing? Only its preprocessor directives are run, which costs a few percent of a parse.
#pragma once

#include <optional>

#include "project/unit.h"
#include "support/inputs.h"

namespace corosize {

struct Screening {
  enum Verdict {
    Nothing,     ///< No file knows of coroutines.
    OnlySystem,  ///< Only system headers can define one. A plain function of the unit may still return a task.
    MayHaveOwn,
  };
  Verdict verdict = MayHaveOwn;
  /// Separated by spaces. The functions that the files outside system headers seem to define, each with a `{` after its
  /// name; and for OnlySystem, all their identifiers too.
  std::string names;
};

/// A unit that cannot be scanned is one to parse, which then reports the error. `withVendored` counts the system
/// headers under `root` as the project's own.
Screening screenUnit(const Unit& unit, const std::string& root, bool withVendored, Inputs& inputs);

/// Adds the files that it reads to `inputs`. Returns whether it could be scanned.
bool scanUnit(const Unit& unit, const std::string& root, Inputs& inputs);

}  // namespace corosize
