// Each command adds itself to the command line, and returns what to run if it is chosen.
#pragma once

#include <llvm/Support/Error.h>

#include <functional>

#include "input.h"

namespace corosize {

struct Subcommand {
  CLI::App* app = nullptr;
  std::function<llvm::Expected<int>()> run;  ///< Gives the exit status.
};

/// `flags` is what followed "--", which CLI11 never sees.
using CompilerFlags = std::optional<Arguments>;

Subcommand addReport(CLI::App& app, const CompilerFlags& flags);
Subcommand addExplain(CLI::App& app, const CompilerFlags& flags);
Subcommand addCheck(CLI::App& app, const CompilerFlags& flags);
Subcommand addFix(CLI::App& app, const CompilerFlags& flags);
Subcommand addTune(CLI::App& app, const CompilerFlags& flags);
Subcommand addInspect(CLI::App& app, const CompilerFlags& flags);
Subcommand addDiff(CLI::App& app);
Subcommand addValidate(CLI::App& app, const CompilerFlags& flags);

}  // namespace corosize
