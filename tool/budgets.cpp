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

Settings& addBudgetOptions(CLI::App& command, Input& input) {
  Settings& settings = input.budgets.emplace();
  addBudgetOption(command, "--max-frame", settings.maxFrame, "The budget for one frame, or none (1024)");
  return settings;
}

}  // namespace corosize
