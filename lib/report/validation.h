// `corosize validate`, in each of its formats.
#pragma once

#include "report/style.h"
#include "validate/validate.h"

namespace corosize {

constexpr int kValidationVersion = 1;

/// Its last line is "N of M frames match".
std::string printValidation(const Validation& validation, const Style& style);

std::string renderValidationAsJson(const Validation& validation);

}  // namespace corosize
