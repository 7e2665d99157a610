#include <CLI/CLI.hpp>

#include "commands.h"
#include "output.h"
#include "render/format.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

struct Options {
  Input input;
  std::string measured;
  std::string format = "text";
  bool estimate = false;
};

llvm::Expected<int> run(const Options& options) {
  auto measurement = parseFile(options.measured, parseMeasurement);
  if (!measurement) return measurement.takeError();
  if (const auto unsized = std::erase_if(measurement->frames, [](const MeasuredFrame& f) { return f.size == 0; })) {
    if (measurement->frames.empty())
      return failure("{0} has no exact size; build the program with -g, by GCC or Clang 22", options.measured);
    warn(text("{0} had no exact size in the program, and cannot be compared", counted(unsized, "coroutine")));
  }
  if (measurement->unrecorded > 0)
    warn(text("the meter ran out of memory and lost {0}, so its counts and peaks may be wrong",
              counted(measurement->unrecorded, "event")));

  Input input = options.input;
  input.selection.all = true;  // A library's coroutines allocate too.
  auto loaded = Analyzer::load(input);
  if (!loaded) return loaded.takeError();
  const Validation validation = validate(loaded->report, *measurement);
  Sources sources(loaded->root);
  const std::string result =
      formatNamed(options.format)
          .validation(validation, {.sources = sources, .style = input.style(), .estimates = options.estimate});
  return finish(input.output, result, loaded->report, validation.passed() ? kClean : kFindings);
}

}  // namespace

Subcommand addValidate(CLI::App& app, const CompilerFlags& flags) {
  const auto options = std::make_shared<Options>();
  options->input.project.flags = flags;
  CLI::App& command = *app.add_subcommand("validate", "Compare the analysis with what a run really allocated");
  command.add_option("--measured", options->measured, "What the frame meter or `inspect --format json` wrote")
      ->required()
      ->type_name("FILE");
  command.add_option("--format", options->format)->check(CLI::IsMember(formatsFor(&Format::validation)))->type_name("");
  command.add_flag("--estimate", options->estimate, "Also show the size that the source alone suggests");
  addInputOptions(command, options->input);
  command.footer(
      "Example:\n"
      "  COROSIZE_FRAMES=frames.json build/server\n"
      "  corosize validate -p build --measured frames.json");
  return {&command, [options] { return run(*options); }};
}

}  // namespace corosize
