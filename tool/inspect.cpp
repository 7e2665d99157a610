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
    input.selection.withProposals = !options.noFixes;
    if (llvm::Error error = Analyzer::load(input).moveInto(analyzer)) return error;
    if (target = open(); !target) return target.takeError();
  }
  const Report none;
  const Report& report = analyzer ? analyzer->report : none;
  const std::string& root = options.inspect.context.root = analyzer ? analyzer->root : input.rootWithoutSources();
  auto inspection = inspect(**target, options.inspect, report);
  if (!inspection) return inspection.takeError();
  target->reset();

  std::set<const Coroutine*> live;
  for (const LiveFrames& frames : inspection->frames)
    if (frames.analysed && frames.count != 0 && !frames.analysed->system) live.insert(frames.analysed);
  if (!live.empty() && !options.noFixes)
    if (llvm::Error error = analyzer->addFixes([&](const Coroutine& c) { return live.contains(&c); })) return error;

  for (const std::string& note : notesOn(*inspection)) warn(note);
  Sources sources(root);
  const Context context{sources, input.style(), {.top = options.top}};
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
