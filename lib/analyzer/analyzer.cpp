// From a request to a report.
#include "analyzer/analyzer.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/FileSystem.h>

#include "binary/remarks.h"
#include "chain/assume.h"
#include "chain/graph.h"
#include "driver/cache.h"
#include "model/json.h"
#include "support/names.h"
#include "worker/frontend/queries.h"

namespace corosize {
namespace {

/// Each report proved its fixes in its own units only. An edit to a header stays safe if the reports are known to be
/// all that there are, and each of them that has the coroutine has proved the same edit.
void doubtUnagreed(std::vector<Report>& reports, bool areAll) {
  std::map<Location, std::vector<Coroutine*>> definitions;
  for (Report& report : reports)
    for (Coroutine& coroutine : report.coroutines) definitions[coroutine.location].push_back(&coroutine);
  std::vector<Fix*> doubted;
  for (const auto& [place, frames] : definitions)
    for (Coroutine* frame : frames)
      for (Fix& fix : frame->fixes) {
        const auto isSame = [&](const Fix& other) { return other.edits == fix.edits && other.safety == fix.safety; };
        if (!areAll ||
            !llvm::all_of(frames, [&](const Coroutine* other) { return llvm::any_of(other->fixes, isSame); }))
          doubted.push_back(&fix);
      }
  for (Fix* fix : doubted) doubtHeaderEdits(*fix);
}

llvm::Expected<Report> readReports(const Request& request) {
  std::vector<Report> reports;
  for (const std::string& path : request.from)
    if (llvm::Error error = parseFile(path, parseReport).moveInto(reports.emplace_back())) return error;
  if (reports.size() > 1) doubtUnagreed(reports, request.isDeclared);
  return combineReports(std::move(reports), request.selection);
}

llvm::Expected<Report> readBinaries(const Request& request, const std::string& root) {
  Arguments paths;
  for (const auto [index, path] : llvm::enumerate(request.binaries))
    if (index % request.selection.shards == request.selection.shard) paths.push_back(path);
  return surveyBuiltFiles(paths, {root, "", request.debugDirectories}, request.selection, request.run);
}

}  // namespace

std::string Request::rootWithoutSources() const {
  const std::string root = project.root.empty() ? enclosingRoot(realPath(".")) : project.root;
  return realPath(root.empty() ? "." : root);
}

llvm::Expected<Analyzer> Analyzer::open(Request request) {
  const bool namesSources =
      !request.project.files.empty() || !request.project.buildDirectory.empty() || request.project.flags;
  if (!request.binaries.empty() && (namesSources || !request.from.empty()))
    return failure(
        "--binary needs no sources; give it without -p, --from, source files or flags, or use -p with --built");
  if (!request.from.empty() && namesSources)
    return failure("--from reads saved reports; give it without -p, source files or flags");
  if (request.built && request.project.flags)
    return failure("--built needs a database; give -p, or name built files with --binary");

  request.project.parser = &kOurParser;
  if (request.run.cacheDirectory.empty()) request.run.cacheDirectory = Cache::defaultDirectory();
  if (request.noCache) request.run.cacheDirectory.clear();
  Analyzer analyzer(request);
  if (request.hasSources()) {
    if (llvm::Error error = loadProject(request.project).moveInto(analyzer.project)) return error;
    // The build names each source, whether or not it has anything to do with coroutines.
    for (Unit& unit : analyzer.project.units) unit.namedByUser = unit.namedByUser && !request.selection.isPartial;
    Policy::addLibrary(analyzer.project, request.configFile);
    llvm::for_each(analyzer.project.warnings, request.run.warn);
  }
  analyzer.root = request.hasSources() ? analyzer.project.root : request.rootWithoutSources();
  return analyzer;
}

llvm::Expected<Analyzer> Analyzer::load(Request request) {
  auto analyzer = open(std::move(request));
  if (llvm::Error error = analyzer ? analyzer->analyze() : llvm::Error::success()) return error;
  return analyzer;
}

llvm::Expected<Analyzer> Analyzer::loadAsSaved(const std::string& path) {
  llvm::file_magic magic;
  // LLVM takes JSON for one of Apple's library stubs.
  const bool isBuilt =
      isOptimisationRecord(path) || (llvm::sys::fs::is_regular_file(path) && !llvm::identify_magic(path, magic) &&
                                     magic != llvm::file_magic::unknown && magic != llvm::file_magic::tapi_file);
  Request request;
  (isBuilt ? request.binaries : request.from) = {path};
  auto analyzer = open(request);
  if (llvm::Error error = analyzer ? analyzer->survey() : analyzer.takeError()) return error;
  dropUnreachable(analyzer->report);
  computeChains(analyzer->report);
  return analyzer;
}

llvm::Error Analyzer::analyze() {
  if (llvm::Error error = survey()) return error;
  return complete();
}

llvm::Error Analyzer::survey() {
  if (!request_.hasSources())
    return (request_.binaries.empty() ? readReports(request_) : readBinaries(request_, root)).moveInto(report);
  std::set<std::string> unusable;
  if (llvm::Error error =
          surveyProject(project, request_.selection, request_.run, {request_.built ? &unusable : nullptr})
              .moveInto(report))
    return error;
  if (!unusable.empty())
    request_.run.warn(
        text("{0} of {1} came from the source: the unit uses modules, or its object is missing, stale, or without "
             "frame sizes (build with -g, and not Clang's -flto); the first is {2}",
             unusable.size(), counted(project.units.size(), "unit"), relativeTo(root, *unusable.begin())));
  return llvm::Error::success();
}

/// Adds the configuration and the chains.
llvm::Error Analyzer::complete() {
  const auto& warn = request_.run.warn;
  proposed_.clear();
  if (request_.hasSources())
    for (Coroutine& c : report.coroutines)
      proposed_[{c.location, c.symbol, c.size, c.toolchain, c.units}] = std::exchange<Remedies>(c, {});
  if (llvm::Error error =
          Policy::load(report, root, request_.budgets.value_or(Settings()), request_.configFile, project.units)
              .moveInto(policy)) {
    if (request_.budgets || !request_.configFile.empty()) return error;
    warn(llvm::toString(std::move(error)));
  }
  if (!project.units.empty())
    for (const std::string& file : policy.filesNotIn(*project.units.front().library))
      warn(
          text("{0}: its `library` entries are not used, since no unit lies below it; move them to the {1} at the root",
               relativeTo(root, file), kConfigName));
  // What holds for the whole is for the run that merges the parts.
  if (!request_.selection.isPartial || !request_.from.empty()) {
    Assumptions assumptions = policy.assumptions();
    assumptions.wholeProgram = assumptions.wholeProgram || request_.wholeProgram;
    if (assumptions.wholeProgram || !assumptions.calls.empty()) {
      const bool hasEveryCall =
          llvm::none_of(report.coroutines, [](const Coroutine& c) { return c.basis == Basis::Binary; });
      for (const std::string& warning : assume(assumptions, hasEveryCall && hasEveryUnit(), report))
        if (hasEveryCall && skipped_.empty()) warn(warning);
    }
    dropUnreachable(report);
  }
  computeChains(report);
  return llvm::Error::success();
}

/// Whether the run has analysed all the units that we know of.
bool Analyzer::hasEveryUnit() const {
  if (request_.selection.isPartial || !skipped_.empty() || anyUnitFailed(report)) return false;
  if (request_.project.flags || request_.project.files.empty()) return true;
  ProjectRequest all = request_.project;
  all.files.clear();
  all.runCompiler = false;
  const auto whole = llvm::expectedToOptional(loadProject(all));
  return whole && llvm::all_of(whole->units, [&](const Unit& unit) {
           return llvm::any_of(project.units, [&](const Unit& seen) { return seen.file == unit.file; });
         });
}

llvm::Error Analyzer::addStacks() {
  if (!request_.binaries.empty())
    return failure("the stack is measured by compiling, so it needs the sources; give -p instead of --binary");
  if (request_.from.empty()) return corosize::addStacks(report, project, request_.run);
  if (llvm::none_of(report.coroutines, [](const Coroutine& c) { return c.stack.has_value(); }))
    request_.run.warn("the saved reports have no figures for the stack; write them with `corosize report --stack`");
  return llvm::Error::success();
}

}  // namespace corosize
