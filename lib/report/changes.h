// `corosize diff`, in each of its formats.
#pragma once

#include "diff/diff.h"
#include "report/style.h"

namespace corosize {

constexpr int kDiffVersion = 1;

std::string printChanges(const Diff& diff, const Style& style);

/// Short enough for a comment on GitHub.
std::string renderChangesAsMarkdown(const Diff& diff);

std::string renderChangesAsJson(const Diff& diff);

}  // namespace corosize
