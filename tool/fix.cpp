#include <CLI/CLI.hpp>

#include "budgets.h"
#include "check/check.h"
#include "commands.h"
#include "output.h"
#include "render/explain.h"
#include "render/patch.h"
#include "render/rewrite.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

struct Options {
  Input input;
  bool diff = false;
  bool unsafe = false;
  bool heap = false;
  bool split = false;
  bool consumeBudget = false;
  Arguments only;
  std::string exportTo;
};

/// Applies the fix-its of starving-loop, and describes them in `summary`.
llvm::Expected<Rewrite> planBudgets(const Options& options, const Loaded& loaded,
                                    llvm::ArrayRef<const Coroutine*> named, std::string& summary) {
  std::vector<Edit> edits;
  std::set<std::string> units;
  std::set<Location> loops;
  const Verdicts verdicts = check(loaded.report, loaded.policy, word);
  for (const auto [coroutine, findings] : llvm::zip_equal(loaded.report.coroutines, verdicts))
    for (const Finding& finding : findings) {
      if (finding.rule != "starving-loop" || finding.fixes.empty() ||
          !(named.empty() || llvm::is_contained(named, &coroutine)))
        continue;
      llvm::append_range(edits, finding.fixes.front().edits);
      units.insert(coroutine.units.begin(), coroutine.units.end());
      loops.insert(finding.location);
    }
  for (const Location& loop : loops) summary += printable(placeText(loop)) + ": spend budget on each turn\n";
  summary += text("{0} to spend budget\n", counted(loops.size(), "loop"));
  return planEdits(std::move(edits), units, workbenchFor(options.input, loaded, &loaded.policy));
}

llvm::Expected<int> run(const Options& options) {
  if (!options.input.from.empty())
    return failure("fix must compile each edit, so it needs the sources; give -p or files instead of --from");
  if (options.input.selection.shards > 1)
    return failure("fix must see every unit that includes a header; leave out --shard");
  auto loaded = load(options.input);
  if (!loaded) return loaded.takeError();
  const Policy& policy = loaded->policy;
  // A unit that failed may instantiate or include what we would edit, so only source files' own coroutines are safe.
  const bool partial = anyUnitFailed(loaded->report);
  if (partial) warn("headers are left alone, since some units could not be analysed");
  std::vector<const Coroutine*> named;
  for (const std::string& query : options.only) {
    auto matches = lookUp(loaded->report, query, loaded->root);
    if (!matches) return matches.takeError();
    llvm::append_range(named, *matches);
  }
  const auto wanted = [&](const Coroutine& c) {
    return (named.empty() ? c.size > policy.frameBudget(c) : llvm::is_contained(named, &c)) &&
           (!partial || isSourceFile(c.location.file));
  };

  std::vector<Safety> kinds{Safety::Safe};
  if (options.unsafe) kinds.push_back(Safety::Unsafe);
  if (options.heap) kinds.push_back(Safety::Heap);
  if (options.split) kinds.push_back(Safety::Split);
  loaded->run.progress = trialProgress();
  std::string summary;
  auto rewrite = options.consumeBudget
                     ? planBudgets(options, *loaded, named, summary)
                     : planRewrite(loaded->report, wanted, kinds, workbenchFor(options.input, *loaded, &policy));
  if (!rewrite) return rewrite.takeError();

  const bool writes = !options.diff && options.exportTo.empty();
  if (writes) {
    if (llvm::Error error = writeRewrite(*rewrite)) return error;
  } else if (!options.exportTo.empty()) {
    auto yaml = printReplacements(*rewrite);
    if (!yaml) return yaml.takeError();
    if (llvm::Error error = writeResult(options.exportTo, *yaml)) return error;
  }
  const std::string& output = options.input.output;
  if (!options.diff && options.exportTo != "-")
    return finish(output,
                  options.consumeBudget
                      ? summary
                      : printRewrite(*rewrite, policy, writes, styleFor(output, options.input.colour)),
                  loaded->report);
  std::fputs((options.consumeBudget ? summary : printRewrite(*rewrite, policy, false, {})).c_str(), stderr);
  return finish(output, options.diff ? printPatch(*rewrite) : "", loaded->report);
}

}  // namespace

Subcommand addFix(CLI::App& app, const CompilerFlags& flags) {
  const auto options = std::make_shared<Options>();
  options->input.project.flags = flags;
  CLI::App& command =
      *app.add_subcommand("fix", "Rewrite oversized coroutines, with fixes that are proved and measured");
  Settings& settings = addBudgetOptions(command, options->input);
  command.add_flag("--diff", options->diff, "Print a patch for `git apply`, and change nothing");
  command
      .add_option("--export-fixes", options->exportTo, "Write YAML for clang-apply-replacements, and change nothing")
      ->type_name("FILE");
  command.add_flag("--unsafe", options->unsafe, "Also apply fixes that are not proved; review each");
  command.add_flag("--heap", options->heap, "Also put large objects on the heap, at one more allocation each");
  command.add_flag("--split", options->split,
                   "Also move branches and phases into coroutines of their own, at one more allocation each");
  command
      .add_flag("--consume-budget", options->consumeBudget,
                "Instead, make the loops that starve spend the runtime's budget")
      ->excludes("--unsafe", "--heap", "--split");
  command.add_option("--only", options->only, "Fix just this coroutine, whatever its budget; may be repeated")
      ->type_name("NAME|FILE:LINE")
      ->allow_extra_args(false);
  addBudgetOption(command, "--max-stack", settings.maxStack,
                  "What safe fixes may leave on the thread's stack, for one coroutine (16KiB)");
  addInputOptions(command, options->input);
  command.footer(
      "Examples:\n  corosize fix -p build --diff\n  corosize fix server.cpp --max-frame 256 -- -std=c++20 -O2");
  return {&command, [options] { return run(*options); }};
}

}  // namespace corosize
