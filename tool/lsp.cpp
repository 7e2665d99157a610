#include "commands.h"
#include "lsp/server.h"

namespace corosize {

Action addLsp(CLI::App& command, Input& input) {
  const auto baseline = std::make_shared<std::string>();
  addCheckBudgetOptions(command, input);
  command.add_option("--baseline", *baseline, "Compare with this file; by default, corosize-baseline.json at the root")
      ->type_name("FILE");
  command.add_flag("--stdio")->description("Changes nothing; some editors pass it");
  addInputOptions(command, input);
  for (const char* name : {"FILE", "--from", "--shard", "--output", "--color"})
    command.remove_option(command.get_option(name));
  command.footer("It runs the compiler that the compilation database names, unless --no-run-compiler is given.");
  return [&input, baseline]() -> llvm::Expected<int> {
    input.run.progress = [](auto...) {};
    input.run.expect = [](const auto&...) {};
    return serve(input, *baseline) ? kClean : kFindings;
  };
}

}  // namespace corosize
