// The options that say which frames are too large, which `check` and `fix` share.
#pragma once

#include "input.h"

namespace corosize {

/// Adds --max-frame, and returns the settings that further options fill in.
Settings& addBudgetOptions(CLI::App& command, Input& input);

/// An option whose value is a size, or what else `parseValue` reads, or "none".
CLI::Option* addBudgetOption(CLI::App& command, const std::string& name, std::optional<Bytes>& budget,
                             const std::string& help,
                             llvm::Expected<Bytes> (*parseValue)(llvm::StringRef) = parseBudget);

}  // namespace corosize
