#include "commands.h"
#include "support/names.h"

namespace corosize {
namespace {

struct Options {
  std::string measured;
  bool estimate = false;
};

llvm::Expected<int> run(Input& input, const Options& options) {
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

  input.selection.all = true;  // A library's coroutines allocate too.
  auto loaded = Analyzer::load(input);
  if (!loaded) return loaded.takeError();
  const Validation validation = validate(loaded->report, *measurement);
  Sources sources(loaded->root);
  const std::string result =
      formatNamed(input.format)
          .validation(validation, {.sources = sources, .style = input.style(), .estimates = options.estimate});
  return finish(input.output, result, loaded->report, validation.passed() ? kClean : kFindings);
}

}  // namespace

Action addValidate(CLI::App& command, Input& input) {
  const auto options = std::make_shared<Options>();
  command.add_option("--measured", options->measured, "What the frame meter or `inspect --format json` wrote")
      ->required()
      ->type_name("FILE");
  addFormatOption(command, input, formatsFor(&Format::validation));
  command.add_flag("--estimate", options->estimate, "Also show the size that the source alone suggests");
  addInputOptions(command, input);
  command.footer(
      "Example:\n"
      "  COROSIZE_FRAMES=frames.json build/server\n"
      "  corosize validate -p build --measured frames.json");
  return [&input, options] { return run(input, *options); };
}

}  // namespace corosize
