#include "input.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Threading.h>

#include <CLI/CLI.hpp>

#include "output.h"
#include "render/wording.h"

namespace corosize {
namespace {

void parseShard(const std::string& value, Selection& selection) {
  const auto [first, second] = llvm::StringRef(value).split('/');
  unsigned number = 0;
  if (first.getAsInteger(10, number) || second.getAsInteger(10, selection.shards) || number == 0 ||
      number > selection.shards)
    throw CLI::ValidationError("--shard", text("'{0}' is not I/N with I from 1 to N, such as 2/4", value));
  selection.shard = number - 1;
  selection.isPartial = selection.isPartial || selection.shards > 1;
}

void declare(const std::string& list) {
  auto contents = readFile(list);
  if (!contents) throw CLI::ValidationError("--declared", llvm::toString(contents.takeError()));
  llvm::SmallVector<llvm::StringRef> paths;
  llvm::SplitString(*contents, paths, "\r\n");
  declareFiles(paths);
}

std::string checkRegex(const std::string& pattern) {
  std::string problem;
  return llvm::Regex(pattern).isValid(problem) ? "" : text("'{0}' is not a regular expression: {1}", pattern, problem);
}

std::string checkCount(const std::string& value, unsigned least) {
  unsigned count = 0;
  return llvm::StringRef(value).getAsInteger(10, count) || count < least
             ? text("'{0}' is not a whole number from {1} up", value, least)
             : "";
}

/// An option whose value is written as 4096, 4k or 4KiB.
CLI::Option* addSizeOption(CLI::App& command, const std::string& name, std::function<void(Bytes)> set,
                           const std::string& help) {
  const auto parse = [name, set = std::move(set)](const std::string& value) {
    llvm::Expected<Bytes> size = parseBytes(value);
    if (!size) throw CLI::ValidationError(name, llvm::toString(size.takeError()));
    set(*size);
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("SIZE");
}

}  // namespace

CLI::Option* addBudgetOption(CLI::App& command, const std::string& name, std::optional<Bytes>& budget,
                             const std::string& help, llvm::Expected<Bytes> (*parseValue)(llvm::StringRef)) {
  const auto parse = [name, parseValue, &budget](const std::string& value) {
    if (llvm::Error error = parseValue(value).moveInto(budget))
      throw CLI::ValidationError(name, llvm::toString(std::move(error)));
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("SIZE");
}

Settings& addBudgetOptions(CLI::App& command, Input& input) {
  Settings& settings = input.budgets.emplace();
  addBudgetOption(command, "--max-frame", settings.maxFrame, "The budget for one frame, or none (1024)");
  return settings;
}

void addInputOptions(CLI::App& command, Input& input) {
  ProjectRequest& project = input.project;
  input.word = word;
  showProgress(input.run);
  input.run.inform = inform;
  input.run.warn = warn;
  WorkerLimits& limits = input.run.limits;
  limits.jobs = llvm::hardware_concurrency().compute_thread_count();
  const auto in = [](const char* group, const char* type, CLI::Option* option) {
    return option->group(group)->type_name(type);
  };

  command.add_option("FILE", project.files, "Sources, headers or directories; by default, every unit")->type_name("");
  in("Input", "DIR",
     command.add_option("-p", project.buildDirectory, "Where compile_commands.json is; or give flags after --"));
  in("Input", "REPORT.json", command.add_option("--from", input.from, "Read saved reports instead, merging them"));
  in("Input", "FLAG", command.add_option("--extra-arg", project.extraArguments, "Add a flag to every command"))
      ->allow_extra_args(false);
  in("Input", "PATH",
     command.add_option("--compiler", project.compiler, "Take sizes from this compiler, not the database's"));
  command
      .add_flag_callback(
          "--no-run-compiler", [&] { project.runCompiler = false; },
          "Never run the database's compiler; its sizes become approximate")
      ->group("Input");
  in("Input", "DIR",
     command.add_option("--root", project.root, "Make paths relative to this; by default, the checkout"));
  command.add_flag("--all", input.selection.all, "List coroutines of system headers too")->group("Input");
  in("Input", "REGEX",
     command.add_option("--header-filter", input.selection.headerFilter, "List coroutines of only these headers"))
      ->check(checkRegex);
  command.add_flag("--whole-program", input.wholeProgram, "No code but this overrides its virtual functions")
      ->group("Input");
  in("Input", "FILE",
     command.add_option("--config", input.configFile, "Use this, not the .corosize.yaml above each source file"))
      ->check(CLI::Validator(CLI::ExistingFile).description(""));
  in("Input", "I/N",
     command.add_option_function<std::string>(
         "--shard", [&](const std::string& value) { parseShard(value, input.selection); },
         "Analyse only part I of N; merge the parts with --from"));
  command
      .add_flag_callback(
          "--partial", [&] { input.selection.isPartial = true; },
          "These are only some of the project's units; merge the parts with --from")
      ->group("Input");
  in("Input", "LIST",
     command.add_option_function<std::string>(
         "--declared",
         [&](const std::string& list) {
           declare(list);
           input.isDeclared = true;
         },
         "In a build's sandbox: call files what this list calls them, and heed no other configuration"));

  in("Running", "N", command.add_option("-j,--jobs", limits.jobs, "Worker processes; by default, one per core"))
      ->check([](const std::string& value) { return checkCount(value, 1); });
  in("Running", "SECONDS",
     command.add_option("--unit-timeout", limits.seconds, "Give up on a unit after this long (600; 0 for never)"))
      ->check([](const std::string& value) { return checkCount(value, 0); });
  addSizeOption(
      command, "--unit-memory", [&](Bytes size) { limits.memory = size; },
      "Give up on a unit that needs more (8GiB; 0 for never)")
      ->group("Running");
  command.add_flag("--no-cache", input.noCache, "Neither read nor write the cache")->group("Running");
  in("Running", "DIR",
     command.add_option("--cache-dir", input.run.cacheDirectory,
                        "By default $COROSIZE_CACHE_DIR, else ~/.cache/corosize"));
  addSizeOption(
      command, "--cache-size", [&](Bytes size) { input.run.cacheLimit = size; }, "Keep the cache within this (512MiB)")
      ->group("Running");
  addOutputOptions(command, input);
}

void addFormatOption(CLI::App& command, Input& input, const std::vector<std::string>& formats) {
  command.add_option("--format", input.format)->check(CLI::IsMember(formats))->type_name("");
}

void addMeasuredOption(CLI::App& command, Input& input, const std::string& help) {
  command
      .add_option("--measured", input.measured,
                  help + ": `inspect --format json`, the frame meter, .profdata or gcov's JSON")
      ->type_name("FILE");
}

void addTopOption(CLI::App& command, std::size_t& top, const std::string& help) {
  command.add_option("--top", top, help)->type_name("N")->check(CLI::TypeValidator<unsigned>(""));
}

void addOutputOptions(CLI::App& command, Input& input) {
  command.add_option("-o,--output", input.output, "Write the result to this file")->type_name("FILE");
  command.add_option("--color", input.colour, "auto colours a terminal, unless NO_COLOR is set")
      ->check(CLI::IsMember({"auto", "always", "never"}))
      ->type_name("");
}

void addBuiltOptions(CLI::App& command, Input& input, const std::string& help) {
  command
      .add_option("--binary", input.binaries, "Read sizes from these objects, archives, libraries or programs instead")
      ->group("Input")
      ->type_name("FILE");
  command.add_option("--debug-dir", input.debugDirectories, "Also look here for the debug files of those")
      ->group("Input")
      ->type_name("DIR")
      ->allow_extra_args(false);
  command.add_flag("--built", input.built, help)
      ->group("Input")
      ->excludes("--binary", "--from", "--compiler", "--extra-arg");
}

llvm::Expected<Analyzer> Input::loadMeasured(Measurement& measurement) {
  if (measured.empty()) return Analyzer::load(*this);
  // `--measured live.json server.cpp` names a source too.
  const auto sources = std::ranges::stable_partition(measured, std::not_fn(isSourceFile));
  llvm::append_range(project.files, sources);
  measured.erase(sources.begin(), sources.end());
  if (measured.empty()) return failure("--measured needs a measurement or a profile, and not a source");
  if (llvm::Error error = readMeasurements(measured).moveInto(measurement)) return error;
  auto analyzer = Analyzer::load(*this);
  if (llvm::Error error = analyzer ? analyzer->weigh(measurement) : llvm::Error::success()) return error;
  return analyzer;
}

Style Input::style() const { return styleFor(output, colour); }

FixSearch fixSearchOf(const Input& input, bool asked) {
  if (!input.from.empty()) return FixSearch::Unknown;
  return asked && input.hasSources() ? FixSearch::Done : FixSearch::Skipped;
}

}  // namespace corosize
