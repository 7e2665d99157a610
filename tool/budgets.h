// The options that say which frames are too large, which `check` and `fix` share.
#pragma once

#include "check/policy.h"
#include "input.h"

namespace corosize {

struct Budgets {
  Settings settings;
  std::string configFile;
};

/// --max-frame and --config.
void addBudgetOptions(CLI::App& command, Budgets& budgets);

/// An option whose value is a size, or what else `parseValue` reads, or "none".
CLI::Option* addBudgetOption(CLI::App& command, const std::string& name, std::optional<Bytes>& budget,
                             const std::string& help,
                             llvm::Expected<Bytes> (*parseValue)(llvm::StringRef) = parseBudget);

llvm::Expected<Policy> loadPolicy(const Budgets& budgets, const Loaded& loaded);

}  // namespace corosize
