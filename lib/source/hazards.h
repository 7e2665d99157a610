// What in a coroutine can starve other tasks, or take memory without limit?
#pragma once

#include "model/report.h"
#include "source/naming.h"

namespace corosize {

std::vector<Hazard> findHazards(const clang::FunctionDecl& coroutine, const Naming& naming);

}  // namespace corosize
