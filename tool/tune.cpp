#include <CLI/CLI.hpp>

#include "commands.h"
#include "output.h"
#include "render/format.h"
#include "support/error.h"

namespace corosize {
namespace {

struct Options {
  Input input;
  std::string format = "text";
};

llvm::Expected<int> run(const Options& options) {
  const Input& input = options.input;
  if (!input.from.empty())
    return failure("tune must compile each experiment, so it needs the sources; give -p or files instead of --from");
  auto loaded = Analyzer::load(input);
  if (!loaded) return loaded.takeError();
  auto tuning = loaded->tune();
  if (!tuning) return tuning.takeError();
  Sources sources(loaded->root);
  return finish(input.output, formatNamed(options.format).tuning(*tuning, {sources, input.style()}), loaded->report);
}

}  // namespace

Subcommand addTune(CLI::App& app, const CompilerFlags& flags) {
  const auto options = std::make_shared<Options>();
  options->input.project.flags = flags;
  CLI::App& command =
      *app.add_subcommand("tune", "Rank the flags, macros and changes to types that shrink many frames");
  command.add_option("--format", options->format)->check(CLI::IsMember(formatsFor(&Format::tuning)))->type_name("");
  addInputOptions(command, options->input);
  command.footer("Examples:\n  corosize tune -p build\n  corosize tune server.cpp --all -- -std=c++20 -O2");
  return {&command, [options] { return run(*options); }};
}

}  // namespace corosize
