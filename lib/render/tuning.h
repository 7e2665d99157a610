// `corosize tune` as text.
#pragma once

#include "render/style.h"
#include "tune/tune.h"

namespace corosize {

std::string printTuning(const Tuning& tuning, const Style& style);

}  // namespace corosize
