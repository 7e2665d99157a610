#include "commands.h"
#include "render/validation.h"
#include "support/names.h"

namespace corosize {
namespace {

struct Options {
  std::string by = "coroutine";
  std::string sort;
  std::string measured;
  std::string tuning;
  std::size_t top = 0;
  bool fixes = false;
  bool stack = false;
};

const std::map<std::string, SortKey> kSortKeys{{"size", SortKey::Size},
                                               {"chain", SortKey::Chain},
                                               {"allocations", SortKey::Allocations},
                                               {"waste", SortKey::Waste}};

llvm::Expected<int> run(Input& input, const Options& options) {
  auto measurement = options.measured.empty() ? Measurement() : parseFile(options.measured, parseMeasurement);
  if (!measurement) return measurement.takeError();
  if (!options.tuning.empty() && input.format != "html") return failure("--tuning is for --format html");
  auto tuning = options.tuning.empty() ? SavedTuning() : parseFile(options.tuning, parseTuning);
  if (!tuning) return tuning.takeError();
  input.selection.withProposals = options.fixes;
  auto loaded = Analyzer::load(input);
  if (!loaded) return loaded.takeError();
  if (options.stack)
    if (llvm::Error error = loaded->addStacks()) return error;
  const Format& format = formatNamed(input.format);
  if (llvm::Error error = format.objection ? format.objection(loaded->report) : llvm::Error::success()) return error;
  if (options.fixes)
    if (llvm::Error error = loaded->addFixes([](const Coroutine& c) { return c.listed; })) return error;
  if (!options.measured.empty())
    if (const auto lacking = rankByLiveBytes(loaded->report, *measurement); !lacking.empty())
      warn(text("the report lacks, or cannot tell apart, {0} of {1}, such as {2}; --all adds those of libraries",
                counted(lacking.size(), "coroutine"), options.measured,
                shorten(nameOf(Comparison{lacking.front()}), 80)));
  const SortKey usual = options.measured.empty() ? SortKey::Size : SortKey::Live;
  Sources sources(loaded->root);
  const Context context{.sources = sources,
                        .style = input.style(),
                        .table = {options.sort.empty() ? usual : kSortKeys.at(options.sort), options.top},
                        .byType = options.by == "type",
                        .fixSearch = fixSearchOf(input, options.fixes),
                        .measurement = options.measured.empty() ? nullptr : &*measurement,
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
  command.add_option("--sort", options->sort, "waste is size less needed")
      ->check(CLI::IsMember(kSortKeys))
      ->type_name("");
  addTopOption(command, options->top, "Print only the first N rows");
  command
      .add_option("--measured", options->measured,
                  "Rank by live bytes, from `inspect --format json` or the frame meter")
      ->type_name("FILE");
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
