#include "commands.h"
#include "render/findings.h"
#include "render/patch.h"
#include "render/rewrite.h"
#include "support/names.h"

namespace corosize {
namespace {

struct Options {
  bool diff = false;
  bool consumeBudget = false;
  RewriteRequest rewrite;
  std::string exportTo;
};

/// Applies the fix-its of starving-loop, and describes them in `summary`.
llvm::Expected<Rewrite> planBudgets(Analyzer& analyzer, const Arguments& only, std::string& summary) {
  std::vector<Finding> fixed;
  auto rewrite = analyzer.applyFixIts("starving-loop", only, fixed);
  std::map<Location, std::string> loops;
  for (const Finding& finding : fixed) loops[finding.location] = describeFix(finding.fixes.front(), false);
  for (const auto& [loop, words] : loops) summary += printable(placeText(loop) + ": " + words) + "\n";
  summary += text("{0} to spend budget\n", counted(loops.size(), "loop"));
  return rewrite;
}

llvm::Expected<int> run(Input& input, const Options& options) {
  if (!input.from.empty())
    return failure("fix must compile each edit, so it needs the sources; give -p or files instead of --from");
  if (input.selection.isPartial)
    return failure("fix must see every unit that includes a header; leave out --shard and --partial");
  input.selection.withProposals = !options.consumeBudget && input.measured.empty();
  Measurement measurement;
  auto loaded = input.loadMeasured(measurement);
  if (!loaded) return loaded.takeError();
  const Policy& policy = loaded->policy;
  std::string summary;
  auto rewrite =
      options.consumeBudget ? planBudgets(*loaded, options.rewrite.only, summary) : loaded->shrink(options.rewrite);
  if (!rewrite) return rewrite.takeError();

  const bool writes = !options.diff && options.exportTo.empty();
  if (writes) {
    if (llvm::Error error = writeRewrite(*rewrite)) return error;
  } else if (!options.exportTo.empty()) {
    auto yaml = printReplacements(*rewrite);
    if (!yaml) return yaml.takeError();
    if (llvm::Error error = writeResult(options.exportTo, *yaml)) return error;
  }
  if (!options.diff && options.exportTo != "-")
    return finish(input.output, options.consumeBudget ? summary : printRewrite(*rewrite, policy, writes, input.style()),
                  loaded->report);
  std::fputs((options.consumeBudget ? summary : printRewrite(*rewrite, policy, false, {})).c_str(), stderr);
  return finish(input.output, options.diff ? printPatch(*rewrite) : "", loaded->report);
}

}  // namespace

Action addFix(CLI::App& command, Input& input) {
  const auto options = std::make_shared<Options>();
  Settings& settings = addBudgetOptions(command, input);
  command.add_flag("--diff", options->diff, "Print a patch for `git apply`, and change nothing");
  command
      .add_option("--export-fixes", options->exportTo, "Write YAML for clang-apply-replacements, and change nothing")
      ->type_name("FILE");
  const auto allow = [options](Safety kind) { return [options, kind] { options->rewrite.kinds.push_back(kind); }; };
  command.add_flag_callback("--unsafe", allow(Safety::Unsafe), "Also apply fixes that are not proved; review each");
  command.add_flag_callback("--heap", allow(Safety::Heap),
                            "Also put large objects on the heap, at one more allocation each");
  command.add_flag_callback("--split", allow(Safety::Split),
                            "Also move branches and phases into coroutines of their own, at one more allocation each");
  command
      .add_flag("--consume-budget", options->consumeBudget,
                "Instead, make the loops that starve spend the runtime's budget")
      ->excludes("--unsafe", "--heap", "--split");
  command.add_option("--only", options->rewrite.only, "Fix just this coroutine, whatever its budget; may be repeated")
      ->type_name("NAME|FILE:LINE")
      ->allow_extra_args(false);
  addBudgetOption(command, "--max-stack", settings.maxStack,
                  "What safe fixes may leave on the thread's stack, for one coroutine (16KiB)");
  addMeasuredOption(command, input, "Fix what a program really holds and allocates");
  addInputOptions(command, input);
  command.footer(
      "Examples:\n  corosize fix -p build --diff\n  corosize fix server.cpp --max-frame 256 -- -std=c++20 -O2");
  return [&input, options] { return run(input, *options); };
}

}  // namespace corosize
