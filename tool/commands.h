// Each command adds its options to the command line, and returns what to run if it is chosen.
#pragma once

#include <CLI/CLI.hpp>

#include "input.h"
#include "output.h"
#include "render/format.h"

namespace corosize {

/// Gives the exit status.
using Action = std::function<llvm::Expected<int>()>;

Action addReport(CLI::App& command, Input& input);
Action addExplain(CLI::App& command, Input& input);
Action addCheck(CLI::App& command, Input& input);
Action addFix(CLI::App& command, Input& input);
Action addTune(CLI::App& command, Input& input);
Action addInspect(CLI::App& command, Input& input);
Action addLsp(CLI::App& command, Input& input);
Action addDiff(CLI::App& command, Input& input);
Action addValidate(CLI::App& command, Input& input);

/// The budgets and rules of `check`, which `lsp` takes too.
void addCheckBudgetOptions(CLI::App& command, Input& input);

}  // namespace corosize
