#include "commands.h"

namespace corosize {
namespace {

llvm::Expected<int> run(Input& input) {
  if (!input.from.empty())
    return failure("tune must compile each experiment, so it needs the sources; give -p or files instead of --from");
  if (!input.measured.empty()) input.selection.all = true;  // A library's frames count too.
  Measurement measurement;
  auto loaded = input.loadMeasured(measurement);
  if (!loaded) return loaded.takeError();
  auto tuning = loaded->tune();
  if (!tuning) return tuning.takeError();
  Sources sources(loaded->root);
  return finish(input.output, formatNamed(input.format).tuning(*tuning, {sources, input.style()}), loaded->report);
}

}  // namespace

Action addTune(CLI::App& command, Input& input) {
  addFormatOption(command, input, formatsFor(&Format::tuning));
  addMeasuredOption(command, input, "Weigh by what a program really holds and allocates");
  addInputOptions(command, input);
  command.footer("Examples:\n  corosize tune -p build\n  corosize tune server.cpp --all -- -std=c++20 -O2");
  return [&input] { return run(input); };
}

}  // namespace corosize
