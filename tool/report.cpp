#include "commands.h"

namespace corosize {
namespace {

struct Options {
  std::string by = "coroutine";
  std::string sort;
  std::string tuning;
  std::size_t top = 0;
  std::optional<Bytes> maxFrame;
  bool fixes = false;
  bool stack = false;
};

const std::map<std::string, SortKey> kSortKeys{{"size", SortKey::Size},
                                               {"chain", SortKey::Chain},
                                               {"allocations", SortKey::Allocations},
                                               {"waste", SortKey::Waste},
                                               {"allocated", SortKey::Allocated}};

llvm::Expected<int> run(Input& input, const Options& options) {
  if (!options.tuning.empty() && input.format != "html") return failure("--tuning is for --format html");
  auto tuning = options.tuning.empty() ? SavedTuning() : parseFile(options.tuning, parseTuning);
  if (!tuning) return tuning.takeError();
  input.selection.withProposals = options.fixes;
  if (options.maxFrame) input.budgets = Settings{.maxFrame = options.maxFrame};
  Measurement measurement;
  auto loaded = input.loadMeasured(measurement);
  if (!loaded) return loaded.takeError();
  // What a build declares is for a check, which needs the stack if that has a budget, and fixes only for findings.
  const bool isForCheck = input.isDeclared && input.selection.isPartial;
  if (options.stack || (isForCheck && loaded->policy.limitsStack()))
    if (llvm::Error error = loaded->addStacks()) return error;
  const Format& format = formatNamed(input.format);
  if (llvm::Error error = format.objection ? format.objection(loaded->report) : llvm::Error::success()) return error;
  const auto isOver = [&](const Coroutine& c) { return c.size > loaded->policy.frameBudget(c); };
  const auto wantsFixes = [&](const Coroutine& c) { return options.maxFrame || isForCheck ? isOver(c) : c.listed; };
  if (llvm::Error error = options.fixes ? loaded->addFixes(wantsFixes) : llvm::Error::success()) return error;
  const SortKey usual = input.measured.empty() ? SortKey::Size
                        : measurement.hasLive  ? SortKey::Live
                                               : SortKey::Allocated;
  if (!input.measured.empty())
    std::ranges::stable_sort(loaded->report.coroutines, std::greater(),
                             measurement.hasLive ? &Coroutine::liveBytes : &Coroutine::allocatedBytes);
  TableOptions table{options.sort.empty() ? usual : kSortKeys.at(options.sort), options.top};
  if (options.maxFrame) {
    table.overBudget.emplace();
    for (const Coroutine& coroutine : loaded->report.coroutines)
      if (isOver(coroutine)) table.overBudget->insert(&coroutine);
  }
  Sources sources(loaded->root);
  const Context context{.sources = sources,
                        .style = input.style(),
                        .table = table,
                        .byType = options.by == "type",
                        .fixSearch = fixSearchOf(input, options.fixes),
                        .measurement = input.measured.empty() ? nullptr : &measurement,
                        .tuning = options.tuning.empty() ? nullptr : &*tuning};
  return finish(input.output, format.frames(loaded->report, context), loaded->report);
}

}  // namespace

Action addReport(CLI::App& command, Input& input) {
  const auto options = std::make_shared<Options>();
  addFormatOption(command, input, formatsFor(&Format::frames));
  command.add_option("--by", options->by, "type ranks the types that cost most across all frames")
      ->check(CLI::IsMember({"coroutine", "type"}))
      ->type_name("");
  command.add_option("--sort", options->sort, "Rank by this; waste is size minus needed")
      ->check(CLI::IsMember(kSortKeys))
      ->type_name("");
  addTopOption(command, options->top, "Print only the first N rows");
  addBudgetOption(command, "--max-frame", options->maxFrame,
                  "Mark the frames over this budget, and try fixes only for those");
  addMeasuredOption(command, input, "Rank by live or allocated bytes");
  command.add_option("--tuning", options->tuning, "Put what `tune --format json` wrote into the HTML page")
      ->type_name("FILE");
  command.add_flag("--fixes", options->fixes, "Also try fixes, for the JSON and HTML formats");
  command.add_flag("--stack", options->stack, "Also give the thread's stack that each takes, by compiling its unit");
  addInputOptions(command, input);
  addBuiltOptions(command, input, "Take sizes from the build's object files where those are up to date");
  command.footer(
      "Examples:\n  corosize report -p build --sort chain\n  corosize report server.cpp --format json -- -std=c++20 "
      "-O2");
  return [&input, options] { return run(input, *options); };
}

}  // namespace corosize
