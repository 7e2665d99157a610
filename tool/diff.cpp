#include <CLI/CLI.hpp>

#include "commands.h"
#include "output.h"
#include "render/format.h"
#include "render/wording.h"
#include "support/error.h"

namespace corosize {
namespace {

struct Options {
  std::string before;
  std::string after;
  std::string format = "text";
  std::string output;
  std::string colour = "auto";
  bool failOnGrowth = false;
};

llvm::Expected<int> run(const Options& options) {
  auto before = loadAsSaved(options.before);
  if (!before) return before.takeError();
  auto after = loadAsSaved(options.after);
  if (!after) return after.takeError();
  // The coroutines of a unit that failed would seem to have vanished or appeared.
  for (const auto& [path, report] : {std::tie(options.before, before->report), std::tie(options.after, after->report)})
    for (const Skipped& skipped : report.skipped)
      if (skipped.kind == SkippedKind::Unit)
        complain(text("{0} lacks {1}, so the comparison is incomplete: {2}", path, skipped.name, word(skipped.reason)));

  const Diff changes = diff(before->report, after->report);
  Sources sources(after->root);
  const std::string result =
      formatNamed(options.format).changes(changes, {sources, styleFor(options.output, options.colour)});
  if (llvm::Error error = writeResult(options.output, result)) return error;
  if (anyUnitFailed(before->report) || anyUnitFailed(after->report)) return kTrouble;
  const bool grew = llvm::any_of(changes.changes, [](const Change& c) { return c.kind == ChangeKind::Grew; });
  return options.failOnGrowth && grew ? kFindings : kClean;
}

}  // namespace

Subcommand addDiff(CLI::App& app) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand("diff", "Say what grew, shrank, appeared and vanished between two reports");
  command.add_option("OLD", options->before, "A report saved with --format json")->required()->type_name("");
  command.add_option("NEW", options->after, "Another")->required()->type_name("");
  command.add_option("--format", options->format)->check(CLI::IsMember(formatsFor(&Format::changes)))->type_name("");
  command.add_flag("--fail-on-growth", options->failOnGrowth, "Exit with 1 if a frame grew");
  command.add_option("-o,--output", options->output, "Write the result to this file")->type_name("FILE");
  command.add_option("--color", options->colour, "auto colours a terminal, unless NO_COLOR is set")
      ->check(CLI::IsMember({"auto", "always", "never"}))
      ->type_name("");
  command.footer(
      "Example: what would -Os do?\n"
      "  corosize report -p build --format json -o old.json\n"
      "  corosize report -p build --format json -o new.json --extra-arg=-Os\n"
      "  corosize diff old.json new.json");
  return {&command, [options] { return run(*options); }};
}

}  // namespace corosize
