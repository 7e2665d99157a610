// Which of the things that a coroutine is lent does it use after it has suspended?
#pragma once

#include "worker/lint/paths.h"

namespace corosize {

std::vector<LateUse> findLateUses(const clang::FunctionDecl& coroutine, const Paths& paths);

}  // namespace corosize
