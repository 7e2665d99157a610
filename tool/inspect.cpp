#include <unistd.h>

#include "commands.h"
#include "render/inspection.h"

namespace corosize {
namespace {

struct Options {
  InspectOptions inspect;
  int pid = 0;
  std::string core;
  std::size_t top = 20;
  bool noFixes = false;
  bool rare = false;
};

llvm::Expected<int> run(Input& input, Options& options) {
  if ((options.pid == 0) == options.core.empty()) return failure("give either --pid or --core; see --help");
  if (input.format == "pprof" && input.output.empty() && isatty(STDOUT_FILENO))
    return failure("a pprof profile is not text; write it to a file with -o");
  const auto open = [&] { return options.core.empty() ? openProcess(options.pid) : openCore(options.core); };
  auto target = open();  // First, so that a mistake does not cost an analysis.
  if (!target) return target.takeError();

  std::optional<Analyzer> analyzer;
  if (!input.from.empty() || !input.project.buildDirectory.empty() || !input.project.files.empty()) {
    input.selection.all = true;  // A library's coroutines take memory too.
    if (llvm::Error error = Analyzer::load(input).moveInto(analyzer)) return error;
    if (target = open(); !target) return target.takeError();
  }
  const Report none;
  const Report& report = analyzer ? analyzer->report : none;
  const std::string& root = options.inspect.context.root = analyzer ? analyzer->root : input.rootWithoutSources();
  auto inspection = inspect(**target, options.inspect, report);
  if (!inspection) return inspection.takeError();
  target->reset();

  if (analyzer && input.hasSources() && !options.noFixes && options.inspect.show.empty()) {
    Measurement measurement = measurementOf(*inspection);
    // notesOn() speaks of the others.
    std::erase_if(measurement.frames, [&](const MeasuredFrame& frame) {
      return llvm::none_of(inspection->frames, [&](const LiveFrames& live) {
        return live.analysed && live.coroutine.symbol == frame.symbol;
      });
    });
    if (llvm::Error error = analyzer->weigh(measurement)) return error;
    if (llvm::Error error = analyzer->addFixes([&](const Coroutine& c) { return !c.system && analyzer->matters(c); }))
      return error;
  }

  for (const std::string& note : notesOn(*inspection)) warn(note);
  Sources sources(root);
  const Context context{sources, input.style(), {options.rare ? SortKey::Rare : SortKey::Live, options.top}};
  return finish(input.output, formatNamed(input.format).inspection(*inspection, context), report);
}

}  // namespace

Action addInspect(CLI::App& command, Input& input) {
  const auto options = std::make_shared<Options>();
  CLI::Option* pid = command.add_option("--pid", options->pid, "The process to read")
                         ->check(CLI::Range(1, INT_MAX).description(""))
                         ->type_name("N");
  command.add_flag("--stop", options->inspect.stop, "Hold it still while it is read")->needs(pid);
  command.add_option("--core", options->core, "Or the core file")->type_name("FILE");
  command.add_option("--binary", options->inspect.binaries, "The program, and then any libraries that have moved")
      ->type_name("FILE");
  command.add_option("--debug-dir", options->inspect.context.debugDirectories, "Also look here for debug files")
      ->type_name("DIR")
      ->allow_extra_args(false);
  addFormatOption(command, input, formatsFor(&Format::inspection));
  command.add_option("--show", options->inspect.show, "Print a few such frames, with the values of their variables")
      ->type_name("NAME|FILE:LINE|ADDRESS");
  command.add_flag("--rare", options->rare, "List the least common stacks first");
  addTopOption(command, options->top, "Print only the first N rows of each table (20; 0 for all)");
  command.add_flag("--no-fixes", options->noFixes, "With -p, do not try fixes");
  addInputOptions(command, input);
  command.footer(
      "Examples:\n"
      "  corosize inspect --pid 4312 -p build\n"
      "  corosize inspect --core core.4312 --binary build/server --format pprof -o frames.pb");
  return [&input, options] { return run(input, *options); };
}

}  // namespace corosize
