// `corosize validate` as text.
#pragma once

#include "render/style.h"
#include "validate/validate.h"

namespace corosize {

/// Its last line is "N of M frames match".
/// `estimates` adds the sizes that the source alone suggests.
std::string printValidation(const Validation& validation, bool estimates, const Style& style);

/// The coroutine's name, or what the measurement knows of it.
std::string nameOf(const Comparison& comparison);

}  // namespace corosize
