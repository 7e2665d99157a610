#include "check/rule.h"
#include "commands.h"

namespace corosize {
namespace {

llvm::Expected<int> run(Input& input, CheckRequest& check) {
  if (!check.baseline.empty() && !input.output.empty() && realPath(check.baseline) == realPath(input.output))
    return failure("-o would overwrite the baseline {0}; name another file", check.baseline);
  check.needsEveryUnit = input.format == "json";
  auto analyzer = Analyzer::open(input);
  if (!analyzer) return analyzer.takeError();
  auto omitted = analyzer->check(check);
  if (!omitted) return omitted.takeError();

  const Report& report = analyzer->report;
  if (check.updatesBaseline && !anyUnitFailed(report) && !anySizeUnread(report))
    llvm::errs() << text("Wrote {0}.\n", printable(check.baseline));
  Sources sources(analyzer->root);
  const Context context{
      .sources = sources, .style = input.style(), .accepted = omitted->accepted, .skippedUnits = omitted->units};
  return finish(input.output, formatNamed(input.format).findings(report, context), report,
                report.findings.empty() ? kClean : kFindings);
}

}  // namespace

void addCheckBudgetOptions(CLI::App& command, Input& input) {
  Settings& settings = addBudgetOptions(command, input);
  addBudgetOption(command, "--max-chain", settings.maxChain, "The budget for all the frames under one call (none)");
  addBudgetOption(command, "--max-allocations", settings.maxAllocations,
                  "The budget for the frames that one call allocates (none)", parseCount)
      ->type_name("N");
  addBudgetOption(command, "--max-stack", settings.maxStack,
                  "The budget for the thread's stack under one coroutine's own code; it costs a compile (none)");
  std::vector<std::string> choices = ruleIds();
  choices.emplace_back("all");
  const auto enable = [&settings](const std::vector<std::string>& ids) {
    for (const std::string& id : ruleIds())
      if (llvm::is_contained(ids, id) || (llvm::is_contained(ids, "all") && optionalRules().contains(id)))
        settings.rules[id] = true;
  };
  command
      .add_option_function<std::vector<std::string>>("--enable", enable,
                                                     "Turn on these rules, or all that are off by default")
      ->check(CLI::IsMember(choices))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("");
  const auto parse = [&settings](const std::string& value) {
    if (llvm::Error error = parseTolerance(value).moveInto(settings.tolerance))
      throw CLI::ValidationError("--tolerance", llvm::toString(std::move(error)));
  };
  command.add_option_function<std::string>("--tolerance", parse, "Growth past the baseline to allow: 64, or 5% (0)")
      ->type_name("SIZE");
}

Action addCheck(CLI::App& command, Input& input) {
  const auto options = std::make_shared<CheckRequest>();
  addCheckBudgetOptions(command, input);
  CLI::Option* baseline =
      command.add_option("--baseline", options->baseline, "Report only what is new or worse than in this file")
          ->type_name("FILE");
  command.add_flag("--update-baseline", options->updatesBaseline, "Accept every finding, and write the baseline")
      ->needs(baseline);
  command
      .add_option_function<std::string>(
          "--track", [options](const std::string& what) { options->tracksAll = what == "all"; },
          "all: no frame, chain or count of allocations may grow, even within its budget")
      ->check(CLI::IsMember({"findings", "all"}))
      ->needs(baseline)
      ->type_name("");
  addFormatOption(command, input, formatsFor(&Format::findings));
  command.add_flag_callback(
      "--no-fixes", [options] { options->triesFixes = false; },
      "Do not try fixes, which takes a recompilation for each");
  addInputOptions(command, input);
  addBuiltOptions(command, input, "Parse only the units that differ from the baseline's record of them");
  command.footer(
      "Examples:\n"
      "  corosize check -p build --max-frame 4k\n"
      "  corosize check -p build --baseline corosize-baseline.json --track all --update-baseline\n"
      "  corosize check -p build --baseline corosize-baseline.json --built\n"
      "  corosize check --from report.json --format sarif -o corosize.sarif");
  return [&input, options] { return run(input, *options); };
}

}  // namespace corosize
