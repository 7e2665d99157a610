#include "check/check.h"

#include <llvm/Support/FileSystem.h>

#include <CLI/CLI.hpp>

#include "budgets.h"
#include "check/baseline.h"
#include "check/hazards.h"
#include "commands.h"
#include "output.h"
#include "render/format.h"
#include "render/wording.h"
#include "support/error.h"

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

/// Whether this run speaks for a unit: it took in every unit, or this one, or this one is gone.
std::function<bool(const std::string&)> coverageOf(const Input& input, const Loaded& loaded) {
  const bool isSharded = input.selection.shards > 1;
  const bool isWhole = input.project.files.empty() && input.hasSources() && !isSharded;
  std::set<std::string> analysed;
  for (const Coroutine& coroutine : loaded.report.coroutines)
    analysed.insert(coroutine.units.begin(), coroutine.units.end());
  if (!isSharded)
    for (const Unit& unit : loaded.project.units) analysed.insert(unit.name);
  // Saved reports may be some shards only, and where there are no sources a missing file proves nothing.
  const bool hasSources = llvm::any_of(
      analysed, [&](const std::string& unit) { return llvm::sys::fs::exists(realPath(unit, loaded.root)); });
  return [=, root = loaded.root](const std::string& unit) {
    return isWhole || analysed.contains(unit) || (hasSources && !llvm::sys::fs::exists(realPath(unit, root)));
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
    if (llvm::any_of(findings, [](const Finding& finding) { return finding.rule == kLargeFrame.text.id; }))
      wanted.emplace(coroutine.location, coroutine.symbol, coroutine.size);
  if (options.noFixes || wanted.empty()) return llvm::Error::success();
  return addFixes(
      options.input, loaded, [&](const Coroutine& c) { return wanted.contains({c.location, c.symbol, c.size}); },
      &policy);
}

struct Judgement {
  Verdicts verdicts;
  std::size_t accepted = 0;
  std::vector<std::string> warnings;
};

llvm::Expected<Judgement> judge(const Options& options, Baseline& baseline, Loaded& loaded) {
  const Policy& policy = loaded.policy;
  const Report& report = loaded.report;
  if (llvm::any_of(report.coroutines, [&](const Coroutine& c) {
        const Limits limits = policy.limitsFor(c);
        return options.input.binaries.empty() && limits.stackBudget != kNoBudget &&
               limits.reports(kLargeStack.text.id, c, c.location);
      }))
    if (llvm::Error error = addStacks(options.input, loaded)) return error;
  addPlainFunctions(loaded.report);
  Judgement judgement{check(report, policy, word)};
  const std::size_t found = countOf(judgement.verdicts);
  const auto covers = coverageOf(options.input, loaded);
  if (options.update && (anyUnitFailed(report) || anySizeUnread(report))) {
    complain(text("{0} is left as it was, because some units could not be analysed", options.baseline));
  } else if (options.update) {
    baseline = updateBaseline(baseline, report, policy, covers, judgement.verdicts);
    if (llvm::Error error = writeFile(options.baseline, printBaseline(baseline))) return error;
  }
  if (llvm::Error error =
          applyBaseline(baseline, report, policy, covers, judgement.verdicts).moveInto(judgement.warnings))
    return failure("{0}: {1}", options.baseline, llvm::toString(std::move(error)));
  judgement.accepted = found - std::min(found, countOf(judgement.verdicts));
  return judgement;
}

/// Those with a frame from an object file that has a finding, or a budget that only the source can be held to.
std::set<std::string> unitsToParse(const Loaded& loaded, const Verdicts& verdicts) {
  std::set<std::string> units;
  for (const auto [coroutine, findings] : llvm::zip_equal(loaded.report.coroutines, verdicts)) {
    if (!loaded.objects || coroutine.basis != Basis::Binary || !coroutine.listed) continue;
    const Limits limits = loaded.policy.limitsFor(coroutine);
    const auto hasBudget = [&](const Rule& rule, Bytes budget) {
      return budget != kNoBudget && limits.reports(rule.text.id, coroutine, coroutine.location);
    };
    if ((!findings.empty() || hasBudget(kLargeChain, limits.maxChain) ||
         hasBudget(kManyAllocations, limits.maxAllocations)) &&
        llvm::none_of(coroutine.units, [&](const std::string& unit) { return units.contains(unit); }))
      units.insert(coroutine.units.front());
  }
  return units;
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
  // A baseline with chains and the objects' names serves both ways of checking.
  options.input.built = options.input.built && !options.update;

  const auto loadFor = [&](bool hasOptionalRule) {
    options.input.built = options.input.built && !hasOptionalRule;  // They all need the source.
    options.input.selection.withCallers = hasOptionalRule;
    return load(options.input);
  };
  auto loaded = loadFor(!budgets.rules.empty());
  // The configuration is known only now, since it is looked for beside each coroutine.
  if (loaded && budgets.rules.empty() && options.input.hasSources() && loaded->policy.enablesOptionalRule())
    loaded = loadFor(true);
  if (!loaded) return loaded.takeError();
  if (!options.input.binaries.empty() && !baseline->entries.empty() && loaded->report.coroutines.empty() &&
      loaded->report.skipped.empty())
    return failure("these files show no coroutine, though {0} has some; build each unit with -g", options.baseline);
  auto judgement = judge(options, *baseline, *loaded);
  while (judgement) {
    const std::set<std::string> units = unitsToParse(*loaded, judgement->verdicts);
    if (units.empty()) break;
    if (llvm::Error error = parseUnits(options.input, units, *loaded)) return error;
    judgement = judge(options, *baseline, *loaded);
  }
  if (!judgement) return judgement.takeError();
  auto& [verdicts, accepted, warnings] = *judgement;
  for (const std::string& warning : warnings) warn(warning);
  describeObjectUse(*loaded, /*checks=*/true);

  Report& report = loaded->report;
  if (llvm::Error error = attachFixes(options, loaded->policy, *loaded, verdicts)) return error;
  report.findings = collectFindings(report, std::move(verdicts), word);
  removePlainFunctions(report);
  Sources sources(loaded->root);
  const Context context{
      .sources = sources, .style = styleFor(options.input.output, options.input.colour), .accepted = accepted};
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
  addBuiltOptions(command, options->input);
  command.footer(
      "Examples:\n"
      "  corosize check -p build --max-frame 4k\n"
      "  corosize check -p build --baseline corosize-baseline.json --track all --update-baseline\n"
      "  corosize check -p build --baseline corosize-baseline.json --built\n"
      "  corosize check --from report.json --format sarif -o corosize.sarif");
  return {&command, [options] { return run(*options); }};
}

}  // namespace corosize
