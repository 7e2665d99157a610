// Which of the things that a function is lent does a task use after it has suspended?
#pragma once

#include "worker/lint/paths.h"
#include "worker/lint/source_rule.h"

namespace corosize {

/// `paths` is null for a plain function, which can only lend them on.
std::vector<LateUse> findLateUses(const clang::FunctionDecl& function, const Paths* paths, const LintContext& context);

}  // namespace corosize
