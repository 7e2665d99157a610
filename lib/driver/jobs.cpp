#include "driver/jobs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include "driver/cache.h"
#include "model/json.h"
#include "support/error.h"
#include "worker/analyze.h"
#include "worker/frontend/screen.h"
#include "worker/object.h"

namespace corosize {
namespace {

// A result is one of these bytes, and then a packed report or the names. A worker that could not store it puts the
// reason and a null byte in front.
constexpr char kReport = 'R';
constexpr char kFromObject = 'O';
constexpr char kNames = 'N';
constexpr char kPlainNames = 'P';
constexpr char kNotStored = '!';

constexpr const char* kProposed = " proposed";

Report failed(const Unit& unit, llvm::Error error) {
  return {.skipped = {{SkippedKind::Unit, unit.name, {unit.name}, reasonOf(std::move(error))}}};
}

/// What a job's result depends on besides the unit and the files that it reads.
std::string settingsOf(const Job& job, const std::string& root) {
  std::string settings = text("{0} {1} {2} {3}", static_cast<int>(job.purpose), static_cast<int>(job.depth),
                              job.withSystem, job.withVendored);
  for (const std::string& warning : job.unit.warnings) settings += " " + warning;
  settings += hashContents(job.unit.library->spelling()) + job.usage.digest();
  if (!job.ignored.empty()) settings += hashContents(llvm::join(job.ignored, "\n"));
  for (const std::string& name : job.wereLarge) settings += hashContents(name);
  for (const auto& [path, contents] : job.overlay) settings += relativeTo(root, path) + hashContents(contents);
  return settings;
}

std::optional<std::string> findResult(Cache& cache, const Job& job, const std::string& root) {
  const std::string settings = settingsOf(job, root);
  const std::optional<std::string> result = cache.find(job.unit, settings + kProposed);
  return result ? result : cache.find(job.unit, settings);
}

std::vector<std::string> filesIn(const Inputs& inputs, const std::string& root) {
  std::set<std::string> files;
  for (const auto& [path, observation] : inputs)
    if (isFile(observation)) files.insert((wasRead(observation) ? "" : "?") + relativeTo(root, realPath(path)));
  return {files.begin(), files.end()};
}

llvm::Expected<std::string> perform(const Job& job, const std::string& root, Inputs& inputs) {
  if (job.purpose == Purpose::Files) {
    if (!scanUnit(job.unit, root, inputs)) return failure("it cannot be scanned");
    return kReport + packReport({.files = filesIn(inputs, root)});
  }
  if ((job.depth == Depth::IfAny || job.depth == Depth::IfOwn) && !job.unit.namedByUser) {
    const Screening screening = screenUnit(job.unit, root, job.withVendored, inputs);
    if (screening.verdict == Screening::Nothing) return kPlainNames + screening.names;
    if (screening.verdict == Screening::OnlySystem && job.depth == Depth::IfOwn) return kNames + screening.names;
  }
  llvm::Expected<Report> report = analyzeUnit(job, root, inputs);
  if (report && anyUnitFailed(*report)) recordMishap(inputs);
  if (report && job.purpose == Purpose::Explanation) report->files = filesIn(inputs, root);
  if (report) return kReport + packReport(*report);
  // That our parser rejects an edit is worth remembering. Other failures may be the machine's.
  if (job.overlay.empty()) return report.takeError();
  return kReport + packReport(failed(job.unit, report.takeError()));
}

Outcome decode(const Unit& unit, llvm::StringRef result) {
  if (result.starts_with(kNames) || result.starts_with(kPlainNames))
    return {.unparsedNames = result.substr(1).str(), .knowsCoroutines = result.starts_with(kNames)};
  llvm::Expected<Report> report = unpackReport(result.substr(1));
  return {.report = report ? std::move(*report) : failed(unit, report.takeError()),
          .from = result.starts_with(kFromObject) ? Outcome::Object : Outcome::Source};
}

}  // namespace

llvm::Expected<std::vector<Outcome>> runJobs(llvm::ArrayRef<Job> jobs, const std::string& root,
                                             const RunOptions& options) {
  std::optional<Cache> cache;
  if (!options.cacheDirectory.empty() && !jobs.empty()) cache.emplace(options.cacheDirectory, root);
  std::vector<Outcome> outcomes(jobs.size());
  std::vector<std::pair<Bytes, std::size_t>> pending;  // Source size and job.
  for (const auto [index, job] : llvm::enumerate(jobs)) {
    if (!job.unit.problem.empty()) {
      outcomes[index].report = failed(job.unit, refusal(Code::BadCommand, job.unit.problem));
    } else if (const auto kept = cache ? findResult(*cache, job, root) : std::nullopt) {
      outcomes[index] = decode(job.unit, *kept);
      outcomes[index].from = Outcome::Cache;
    } else {
      Bytes size = 0;
      pending.emplace_back(llvm::sys::fs::file_size(job.unit.file, size) ? 0 : size, index);
    }
  }
  llvm::sort(pending, std::greater());  // So that no long unit is left to run alone at the end.

  std::size_t done = jobs.size() - pending.size();
  std::string notStored;
  if (!pending.empty()) options.progress(jobs.front().purpose, done, jobs.size());
  const auto work = [&](std::size_t at) -> llvm::Expected<std::string> {
    const Job& job = jobs[pending[at].second];
    if (const auto built = job.mayUseObject ? readObjectOf(job.unit, root) : std::nullopt)
      return kFromObject + packReport(*built);
    Inputs inputs;
    llvm::Expected<std::string> result = perform(job, root, inputs);
    if (!result || !cache || hadMishap(inputs)) return result;
    llvm::Error error =
        cache->store(job.unit, settingsOf(job, root) + (job.proposes ? kProposed : ""), inputs, *result);
    return error ? kNotStored + llvm::toString(std::move(error)) + '\0' + *result : *result;
  };
  const auto collect = [&](std::size_t at, llvm::Expected<std::string> result) {
    const std::size_t index = pending[at].second;
    llvm::StringRef bytes = result ? llvm::StringRef(*result) : "";
    if (bytes.starts_with(kNotStored)) {
      notStored = bytes.substr(1).split('\0').first;
      bytes = bytes.split('\0').second;
    }
    outcomes[index] = result ? decode(jobs[index].unit, bytes) : Outcome{failed(jobs[index].unit, result.takeError())};
    options.progress(jobs.front().purpose, ++done, jobs.size());
  };
  if (llvm::Error error = runInWorkers(pending.size(), options.limits, work, collect)) return error;
  if (!notStored.empty()) options.warn(text("results are not cached: {0}; use --cache-dir or --no-cache", notStored));
  if (cache && !pending.empty()) cache->trim(options.cacheLimit);
  return outcomes;
}

// In workers, since LLVM's readers trust their input.
llvm::Expected<std::vector<Report>> readBuiltFiles(const Arguments& paths, const BuiltContext& context,
                                                   const RunOptions& options) {
  std::vector<Report> reports(paths.size());
  const auto work = [&](std::size_t at) -> llvm::Expected<std::string> {
    auto report = readBuiltFile(paths[at], context);
    if (!report) return report.takeError();
    return kReport + packReport(*report);
  };
  const auto collect = [&](std::size_t at, llvm::Expected<std::string> result) {
    const Unit file{.name = paths[at]};
    reports[at] = result ? decode(file, *result).report : failed(file, result.takeError());
  };
  WorkerLimits limits = options.limits;
  limits.onCrash = "it is damaged, and reading it failed {0}; build it again";
  if (llvm::Error error = runInWorkers(paths.size(), limits, work, collect)) return error;
  return reports;
}

}  // namespace corosize
