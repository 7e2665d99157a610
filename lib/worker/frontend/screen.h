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
  std::string names;  ///< For OnlySystem: the identifiers of the other files, with a space before and after each.
};

/// A unit that cannot be scanned is one to parse, which then reports the error.
Screening screenUnit(const Unit& unit, const std::string& root, Inputs& inputs);

/// Adds the files that it reads to `inputs`. Returns whether it could be scanned.
bool scanUnit(const Unit& unit, const std::string& root, Inputs& inputs);

}  // namespace corosize
