#include "budgets.h"

#include <CLI/CLI.hpp>

namespace corosize {

CLI::Option* addBudgetOption(CLI::App& command, const std::string& name, std::optional<Bytes>& budget,
                             const std::string& help, llvm::Expected<Bytes> (*parseValue)(llvm::StringRef)) {
  const auto parse = [name, parseValue, &budget](const std::string& value) {
    if (llvm::Error error = parseValue(value).moveInto(budget))
      throw CLI::ValidationError(name, llvm::toString(std::move(error)));
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("SIZE");
}

void addBudgetOptions(CLI::App& command, Budgets& budgets) {
  addBudgetOption(command, "--max-frame", budgets.settings.maxFrame, "The budget for one frame, or none (1024)");
  command.add_option("--config", budgets.configFile, "Use this, not the .corosize.yaml above each source file")
      ->check(CLI::Validator(CLI::ExistingFile).description(""))
      ->type_name("FILE");
}

llvm::Expected<Policy> loadPolicy(const Budgets& budgets, const Loaded& loaded) {
  return Policy::load(loaded.report, loaded.root, budgets.settings, budgets.configFile);
}

}  // namespace corosize
