#include "check/check.h"

#include <llvm/Support/FileSystem.h>

#include <CLI/CLI.hpp>

#include "budgets.h"
#include "check/baseline.h"
#include "check/gate.h"
#include "check/hazards.h"
#include "commands.h"
#include "output.h"
#include "render/format.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

struct Options {
  Input input;
  std::string format = "text";
  std::string baseline;
  std::string track;
  bool update = false;
  bool noFixes = false;
};

llvm::Expected<Baseline> readBaseline(const Options& options) {
  if (options.baseline.empty()) return Baseline();
  if (!llvm::sys::fs::exists(options.baseline)) {
    if (options.update) return Baseline();
    return failure("the baseline {0} does not exist; pass --update-baseline to write it", options.baseline);
  }
  auto contents = readFile(options.baseline);
  if (!contents) return contents.takeError();
  // A file that is not a baseline may be something else of value, so it is never replaced. An empty one is not.
  if (options.update && llvm::StringRef(*contents).trim().empty()) return Baseline();
  auto baseline = parseBaseline(*contents);
  if (baseline) return baseline;
  return failure("{0}: {1}\nTo start afresh, delete it and pass --update-baseline.", options.baseline,
                 llvm::toString(baseline.takeError()));
}

bool isWhole(const Input& input) {
  return input.project.files.empty() && input.hasSources() && input.selection.shards == 1;
}

/// Whether this run speaks for a unit: it took in every unit, or this one, or this one is gone.
std::function<bool(const std::string&)> coverageOf(const Input& input, const Loaded& loaded) {
  const bool isSharded = input.selection.shards > 1;
  if (isWhole(input)) return [&](const std::string& unit) { return !loaded.skipped.contains(unit); };
  std::set<std::string> analysed;
  for (const Coroutine& coroutine : loaded.report.coroutines)
    analysed.insert(coroutine.units.begin(), coroutine.units.end());
  if (!isSharded)
    for (const Unit& unit : loaded.project.units) analysed.insert(unit.name);
  // Saved reports may be some shards only, and where there are no sources a missing file proves nothing.
  const bool hasSources = llvm::any_of(
      analysed, [&](const std::string& unit) { return llvm::sys::fs::exists(realPath(unit, loaded.root)); });
  return [=, root = loaded.root](const std::string& unit) {
    return analysed.contains(unit) || (hasSources && !llvm::sys::fs::exists(realPath(unit, root)));
  };
}

std::size_t countOf(const Verdicts& verdicts) {
  std::size_t count = 0;
  for (const std::vector<Finding>& findings : verdicts) count += findings.size();
  return count;
}

llvm::Error attachFixes(const Options& options, const Policy& policy, Loaded& loaded, const Verdicts& verdicts) {
  std::set<std::tuple<Location, std::string, Bytes>> wanted;
  for (const auto [coroutine, findings] : llvm::zip_equal(loaded.report.coroutines, verdicts))
    if (llvm::any_of(findings,
                     [](const Finding& finding) { return finding.rule == kLargeFrame.text.id && !finding.isShared; }))
      wanted.emplace(coroutine.location, coroutine.symbol, coroutine.size);
  if (options.noFixes || wanted.empty()) return llvm::Error::success();
  return addFixes(
      options.input, loaded, [&](const Coroutine& c) { return wanted.contains({c.location, c.symbol, c.size}); },
      &policy);
}

/// The findings that the baseline accepts in units that were left out.
std::size_t acceptedIn(const std::set<std::string>& units, const Baseline& baseline, const Report& report) {
  std::set<std::pair<std::string, std::string>> judged;
  for (const Coroutine& coroutine : report.coroutines) judged.emplace(coroutine.location.file, idOf(coroutine));
  std::size_t count = 0;
  for (const BaselineEntry& entry : baseline.entries)
    if (units.contains(entry.unit()) && !judged.contains({entry.frame.file, entry.frame.id}))
      for (const auto& [rule, findings] : entry.accepted) count += findings;
  return count;
}

struct Judgement {
  Verdicts verdicts;
  std::size_t accepted = 0;
  std::vector<std::string> warnings;
};

llvm::Expected<Judgement> judge(const Options& options, Baseline& baseline, Loaded& loaded, std::optional<Gate>& gate) {
  const Policy& policy = loaded.policy;
  const Report& report = loaded.report;
  if (llvm::any_of(report.coroutines, [&](const Coroutine& c) {
        const Limits limits = policy.limitsFor(c);
        return options.input.binaries.empty() && limits.stackBudget != kNoBudget &&
               limits.reports(kLargeStack.text.id, c, c.location);
      }))
    if (llvm::Error error = addStacks(options.input, loaded)) return error;
  addPlainFunctions(loaded.report);
  for (Coroutine& coroutine : loaded.report.coroutines)
    if (baseline.tracksAll && coroutine.isVendored() && !coroutine.listed)
      coroutine.listed = coroutine.isOnlyTracked = true;
  Judgement judgement{check(report, policy, word)};
  const std::size_t found = countOf(judgement.verdicts);
  const auto covers = coverageOf(options.input, loaded);
  const bool updates = options.update && !anyUnitFailed(report) && !anySizeUnread(report);
  if (options.update && !updates)
    complain(text("{0} is left as it was, because some units could not be analysed", options.baseline));
  if (updates) baseline = updateBaseline(baseline, report, policy, covers, judgement.verdicts);
  if (llvm::Error error =
          applyBaseline(baseline, report, policy, covers, word, judgement.verdicts).moveInto(judgement.warnings))
    return failure("{0}: {1}", options.baseline, llvm::toString(std::move(error)));
  if (updates && gate && countOf(judgement.verdicts) == 0) baseline.units = gate->record(baseline);
  if (llvm::Error error = updates ? writeFile(options.baseline, printBaseline(baseline)) : llvm::Error::success())
    return error;
  judgement.accepted =
      found - std::min(found, countOf(judgement.verdicts)) + acceptedIn(loaded.skipped, baseline, report);
  for (Coroutine& coroutine : loaded.report.coroutines) coroutine.listed = coroutine.listed && !coroutine.isOnlyTracked;
  return judgement;
}

/// Parses every unit, or with --built those that the baseline does not know to be good. `gate` is set if its records
/// are read or are to be written.
llvm::Error survey(const Options& options, const Baseline& baseline, Loaded& loaded, std::optional<Gate>& gate) {
  const Input& input = options.input;
  // Records change with every edit, so they are renewed only on request, and updates stay easy to merge.
  const bool writesRecords = options.update && (input.built || baseline.units.empty());
  // A saved report must have every unit.
  const bool readsRecords = input.built && !options.update && !options.baseline.empty() && options.format != "json";
  if (readsRecords && isWhole(input) && baseline.units.empty())
    inform(text("{0} has no record of its units, so all are parsed; --update-baseline adds that", options.baseline));
  if (!isWhole(input) || !(writesRecords || (readsRecords && !baseline.units.empty())))
    return surveyProject(loaded.project, input.selection, loaded.run).moveInto(loaded.report);
  if (llvm::Error error =
          Gate::open(loaded.project, input.selection, loaded.run, baseline, input.configFile).moveInto(gate))
    return error;
  if (writesRecords) return gate->surveyAll().moveInto(loaded.report);
  if (llvm::Error error = gate->surveyChanges(baseline).moveInto(loaded.report)) return error;
  loaded.skipped = gate->skipped();
  if (gate->changed() > 1 && 2 * gate->changed() > loaded.project.units.size())
    inform(text("{0} have changed since {1} recorded them; to spare their parse, pass --built with --update-baseline",
                counted(gate->changed(), "unit"), options.baseline));
  return llvm::Error::success();
}

llvm::Expected<int> run(Options options) {
  if (!options.baseline.empty() && !options.input.output.empty() &&
      realPath(options.baseline) == realPath(options.input.output))
    return failure("-o would overwrite the baseline {0}; name another file", options.baseline);
  auto baseline = readBaseline(options);  // First, so that a bad one does not cost an analysis.
  if (!baseline) return baseline.takeError();
  Settings budgets = options.input.budgets.value_or(Settings());
  inheritBudgets(baseline->budgets, budgets);
  options.input.budgets = baseline->budgets = budgets;
  if (options.track == "all" && !baseline->tracksAll && !options.update)
    return failure("{0} holds only findings; write it again with --track all --update-baseline", options.baseline);
  if (!options.track.empty()) baseline->tracksAll = options.track == "all";
  options.input.selection.withVendored = baseline->tracksAll;

  std::optional<Gate> gate;
  const auto loadFor = [&](bool hasOptionalRule) {
    options.input.selection.withCallers = hasOptionalRule;
    return load(options.input, [&](Loaded& loaded) { return survey(options, *baseline, loaded, gate); });
  };
  auto loaded = loadFor(!budgets.rules.empty());
  // The configuration is known only now, since it is looked for beside each coroutine.
  if (loaded && budgets.rules.empty() && options.input.hasSources() && loaded->policy.enablesOptionalRule())
    loaded = loadFor(true);
  if (!loaded) return loaded.takeError();
  if (!options.input.binaries.empty() && !baseline->entries.empty() && loaded->report.coroutines.empty() &&
      loaded->report.skipped.empty())
    return failure("these files show no coroutine, though {0} has some; build each unit with -g", options.baseline);
  auto judgement = judge(options, *baseline, *loaded, gate);
  if (!judgement) return judgement.takeError();
  auto& [verdicts, accepted, warnings] = *judgement;
  for (const std::string& warning : warnings) warn(warning);
  if (const auto count = llvm::count_if(loaded->report.coroutines,
                                        [](const Coroutine& c) { return c.listed && c.basis == Basis::Binary; }))
    inform(
        text("for {0}, built files gave only the size; chains, allocations and the rules that need the source are not "
             "checked",
             counted(count, "coroutine")));

  Report& report = loaded->report;
  if (llvm::Error error = attachFixes(options, loaded->policy, *loaded, verdicts)) return error;
  report.findings = collectFindings(report, std::move(verdicts), word);
  removePlainFunctions(report);
  Sources sources(loaded->root);
  const Context context{.sources = sources,
                        .style = styleFor(options.input.output, options.input.colour),
                        .accepted = accepted,
                        .skippedUnits = loaded->skipped.size()};
  return finish(options.input.output, formatNamed(options.format).findings(report, context), report,
                report.findings.empty() ? kClean : kFindings);
}

}  // namespace

Subcommand addCheck(CLI::App& app, const CompilerFlags& flags) {
  const auto options = std::make_shared<Options>();
  options->input.project.flags = flags;
  CLI::App& command = *app.add_subcommand("check", "Warn of frames and chains over budget, and of loops that starve");
  Settings& settings = addBudgetOptions(command, options->input);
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
                                                     "Turn on these rules, or all that are off at first")
      ->check(CLI::IsMember(choices))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("");
  CLI::Option* baseline =
      command.add_option("--baseline", options->baseline, "Report only what is new or worse than in this file")
          ->type_name("FILE");
  command.add_flag("--update-baseline", options->update, "Accept every finding, and write the baseline")
      ->needs(baseline);
  command
      .add_option("--track", options->track,
                  "all: no frame, chain or count of allocations may grow, even within its budget")
      ->check(CLI::IsMember({"findings", "all"}))
      ->needs(baseline)
      ->type_name("");
  const auto parse = [&settings](const std::string& value) {
    if (llvm::Error error = parseTolerance(value).moveInto(settings.tolerance))
      throw CLI::ValidationError("--tolerance", llvm::toString(std::move(error)));
  };
  command.add_option_function<std::string>("--tolerance", parse, "Growth past the baseline to allow: 64, or 5% (0)")
      ->type_name("SIZE");
  command.add_option("--format", options->format)->check(CLI::IsMember(formatsFor(&Format::findings)))->type_name("");
  command.add_flag("--no-fixes", options->noFixes, "Do not try fixes, which takes a recompilation for each");
  addInputOptions(command, options->input);
  addBuiltOptions(command, options->input, "Parse only the units that differ from the baseline's record of them");
  command.footer(
      "Examples:\n"
      "  corosize check -p build --max-frame 4k\n"
      "  corosize check -p build --baseline corosize-baseline.json --track all --update-baseline\n"
      "  corosize check -p build --baseline corosize-baseline.json --built\n"
      "  corosize check --from report.json --format sarif -o corosize.sarif");
  return {&command, [options] { return run(*options); }};
}

}  // namespace corosize
