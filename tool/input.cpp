#include "input.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/Threading.h>

#include <CLI/CLI.hpp>

#include "binary/remarks.h"
#include "chain/assume.h"
#include "chain/graph.h"
#include "driver/cache.h"
#include "fix/verify.h"
#include "model/json.h"
#include "output.h"
#include "support/error.h"
#include "support/names.h"
#include "worker/frontend/queries.h"

namespace corosize {
namespace {

void parseShard(const std::string& value, Selection& selection) {
  const auto [first, second] = llvm::StringRef(value).split('/');
  unsigned number = 0;
  if (first.getAsInteger(10, number) || second.getAsInteger(10, selection.shards) || number == 0 ||
      number > selection.shards)
    throw CLI::ValidationError("--shard", text("'{0}' is not I/N with I from 1 to N, such as 2/4", value));
  selection.shard = number - 1;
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

/// Whether the run has analysed all the units that we know of.
bool hasEveryUnit(const Input& input, const Loaded& loaded) {
  if (input.selection.shards > 1 || !loaded.skipped.empty() || anyUnitFailed(loaded.report)) return false;
  if (input.project.flags || input.project.files.empty()) return true;
  ProjectRequest request = input.project;
  request.files.clear();
  request.runCompiler = false;
  const auto whole = llvm::expectedToOptional(loadProject(request));
  return whole && llvm::all_of(whole->units, [&](const Unit& unit) {
           return llvm::any_of(loaded.project.units, [&](const Unit& seen) { return seen.file == unit.file; });
         });
}

llvm::Expected<Loaded> loadSaved(const Input& input) {
  if (!input.project.files.empty() || !input.project.buildDirectory.empty() || input.project.flags)
    return failure("--from reads saved reports; give it without -p, source files or flags");
  std::vector<Report> reports;
  for (const std::string& path : input.from) {
    auto contents = readFile(path);
    if (!contents) return contents.takeError();
    auto report = parseReport(*contents);
    if (!report) return failure("{0}: {1}", path, llvm::toString(report.takeError()));
    // Each report proved its fixes in its own units only.
    if (input.from.size() > 1)
      for (Coroutine& coroutine : report->coroutines) doubtHeaderEdits(coroutine.fixes);
    reports.push_back(std::move(*report));
  }
  return Loaded{combineReports(std::move(reports), input.selection), rootWithoutSources(input)};
}

llvm::Error surveyAll(const Input& input, Loaded& loaded) {
  std::set<std::string> unusable;
  if (llvm::Error error =
          surveyProject(loaded.project, input.selection, loaded.run, {input.built ? &unusable : nullptr})
              .moveInto(loaded.report))
    return error;
  if (!unusable.empty())
    warn(text(
        "{0} of {1} came from the source: the object is missing, stale, or without frame sizes (build with -g, "
        "and not Clang's -flto); the first is {2}",
        unusable.size(), counted(loaded.project.units.size(), "unit"), relativeTo(loaded.root, *unusable.begin())));
  return llvm::Error::success();
}

llvm::Expected<Loaded> survey(const Input& input, Surveyor surveyor) {
  if (input.built && input.project.flags)
    return failure("--built needs a database; give -p, or name built files with --binary");
  Loaded loaded{.run = input.run};
  if (llvm::Error error = loadProject(input.project).moveInto(loaded.project)) return error;
  Policy::addLibrary(loaded.project, input.configFile);
  loaded.root = loaded.project.root;
  loaded.run.progress = showProgress;
  loaded.run.warn = warn;
  if (loaded.run.cacheDirectory.empty()) loaded.run.cacheDirectory = Cache::defaultDirectory();
  if (input.noCache) loaded.run.cacheDirectory.clear();
  for (const std::string& warning : loaded.project.warnings) warn(warning);
  if (llvm::Error error = surveyor ? surveyor(loaded) : surveyAll(input, loaded)) return error;
  return loaded;
}

llvm::Expected<Loaded> loadBinaries(const Input& input) {
  if (!input.project.files.empty() || !input.project.buildDirectory.empty() || input.project.flags ||
      !input.from.empty())
    return failure(
        "--binary needs no sources; give it without -p, --from, source files or flags, or use -p with --built");
  Arguments paths;
  for (const auto [index, path] : llvm::enumerate(input.binaries))
    if (index % input.selection.shards == input.selection.shard) paths.push_back(path);
  Loaded loaded{.root = rootWithoutSources(input), .run = input.run};
  if (llvm::Error error = surveyBuiltFiles(paths, {loaded.root, "", input.debugDirectories}, input.selection, input.run)
                              .moveInto(loaded.report))
    return error;
  return loaded;
}

template <class Result>
llvm::Expected<Result> parseFile(const std::string& path, llvm::Expected<Result> (*parse)(llvm::StringRef)) {
  auto contents = readFile(path);
  if (!contents) return contents.takeError();
  auto result = parse(*contents);
  if (result) return result;
  return failure("{0}: {1}", path, llvm::toString(result.takeError()));
}

/// Adds the configuration and the chains.
llvm::Error complete(const Input& input, Loaded& loaded) {
  Report& report = loaded.report;
  if (llvm::Error error =
          Policy::load(report, loaded.root, input.budgets.value_or(Settings()), input.configFile, loaded.project.units)
              .moveInto(loaded.policy)) {
    if (input.budgets || !input.configFile.empty()) return error;
    warn(llvm::toString(std::move(error)));
  }
  if (!loaded.project.units.empty())
    for (const std::string& file : loaded.policy.filesNotIn(*loaded.project.units.front().library))
      warn(
          text("{0}: its `library` entries are not used, since no unit lies below it; move them to the {1} at the root",
               relativeTo(loaded.root, file), kConfigName));
  // What holds for the whole is for the run that merges the shards.
  if (input.selection.shards == 1 || !input.from.empty()) {
    Assumptions assumptions = loaded.policy.assumptions();
    assumptions.wholeProgram = assumptions.wholeProgram || input.wholeProgram;
    if (assumptions.wholeProgram || !assumptions.calls.empty()) {
      const bool hasEveryCall =
          llvm::none_of(report.coroutines, [](const Coroutine& c) { return c.basis == Basis::Binary; });
      for (const std::string& warning : assume(assumptions, hasEveryCall && hasEveryUnit(input, loaded), report))
        if (hasEveryCall && loaded.skipped.empty()) warn(warning);
    }
    dropUnreachable(report);
  }
  computeChains(report);
  return llvm::Error::success();
}

}  // namespace

CLI::Option* addSizeOption(CLI::App& command, const std::string& name, std::function<void(Bytes)> set,
                           const std::string& help) {
  const auto parse = [name, set = std::move(set)](const std::string& value) {
    llvm::Expected<Bytes> size = parseBytes(value);
    if (!size) throw CLI::ValidationError(name, llvm::toString(size.takeError()));
    set(*size);
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("SIZE");
}

void addInputOptions(CLI::App& command, Input& input) {
  ProjectRequest& project = input.project;
  project.parser = &kOurParser;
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

llvm::Expected<Loaded> load(const Input& input, Surveyor surveyor) {
  auto loaded = input.hasSources()       ? survey(input, surveyor)
                : input.binaries.empty() ? loadSaved(input)
                                         : loadBinaries(input);
  if (llvm::Error error = loaded ? complete(input, *loaded) : llvm::Error::success()) return error;
  return loaded;
}

llvm::Expected<Loaded> loadAsSaved(const std::string& path) {
  llvm::file_magic magic;
  // LLVM takes JSON for one of Apple's library stubs.
  const bool isBuilt =
      isOptimisationRecord(path) || (llvm::sys::fs::is_regular_file(path) && !llvm::identify_magic(path, magic) &&
                                     magic != llvm::file_magic::unknown && magic != llvm::file_magic::tapi_file);
  const Input input{.from = isBuilt ? Arguments() : Arguments{path},
                    .binaries = isBuilt ? Arguments{path} : Arguments()};
  auto loaded = isBuilt ? loadBinaries(input) : loadSaved(input);
  if (!loaded) return loaded;
  dropUnreachable(loaded->report);
  computeChains(loaded->report);
  return loaded;
}

std::string rootWithoutSources(const Input& input) {
  const std::string root = input.project.root.empty() ? enclosingRoot(realPath(".")) : input.project.root;
  return realPath(root.empty() ? "." : root);
}

llvm::Expected<Measurement> loadMeasurement(const std::string& path) { return parseFile(path, parseMeasurement); }

llvm::Expected<SavedTuning> loadTuning(const std::string& path) { return parseFile(path, parseTuning); }

llvm::Error addStacks(const Input& input, Loaded& loaded) {
  if (!input.binaries.empty())
    return failure("the stack is measured by compiling, so it needs the sources; give -p instead of --binary");
  if (input.from.empty()) return addStacks(loaded.report, loaded.project, loaded.run);
  if (llvm::none_of(loaded.report.coroutines, [](const Coroutine& c) { return c.stack.has_value(); }))
    warn("the saved reports have no figures for the stack; write them with `corosize report --stack`");
  return llvm::Error::success();
}

Workbench workbenchFor(const Input& input, const Loaded& loaded, const Policy* policy) {
  return {loaded.project, loaded.run,
          [policy](const Coroutine& c) { return policy ? policy->limitsFor(c).maxStack : kDefaultMaxStack; },
          [&loaded](const Coroutine& c) { return loaded.policy.frameBudget(c); }, hasEveryUnit(input, loaded)};
}

llvm::Error addFixes(const Input& input, Loaded& loaded, llvm::function_ref<bool(const Coroutine&)> wanted,
                     const Policy* policy) {
  if (!input.hasSources()) return llvm::Error::success();
  return offerFixes(
      loaded.report, [&](const Coroutine& c) { return c.basis != Basis::Binary && wanted(c); },
      workbenchFor(input, loaded, policy));
}

FixSearch fixSearchOf(const Input& input, bool asked) {
  if (!input.from.empty()) return FixSearch::Unknown;
  return asked && input.hasSources() ? FixSearch::Done : FixSearch::Skipped;
}

}  // namespace corosize
