// What is worth trying in a project.
#pragma once

#include "model/report.h"

namespace corosize {

/// The compiler's flags, and each knob that the workers found, once, for the units of `frames`.
std::vector<Knob> knobsOf(const Report& report, const std::vector<const Coroutine*>& frames);

}  // namespace corosize
