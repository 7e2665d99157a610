#include "lsp/analyst.h"

#include <llvm/Support/Path.h>

#include "check/rule.h"
#include "project/config.h"
#include "render/wording.h"

namespace corosize {
namespace {

constexpr const char* kBaselineName = "corosize-baseline.json";
constexpr std::chrono::milliseconds kWatchInterval(500);

}  // namespace

Analyst::Analyst(Request request, std::string baseline, Publish publish)
    : request_(std::move(request)), baseline_(std::move(baseline)), publish_(std::move(publish)) {}

Analyst::~Analyst() {
  {
    const std::lock_guard lock(mutex_);
    stops_ = true;
    ++generation_;
  }
  changed_.notify_one();
  thread_.join();
}

void Analyst::update(const std::string& path, std::optional<std::string> contents, std::chrono::milliseconds pause) {
  const std::lock_guard lock(mutex_);
  std::erase_if(documents_, [&](const auto& document) { return document.first == path; });
  if (contents) documents_.emplace(documents_.begin(), path, std::move(*contents));
  due_ = Clock::now() + pause;
  ++generation_;
  changed_.notify_one();
}

std::vector<std::optional<llvm::sys::TimePoint<>>> Analyst::stampsOf(const Documents& documents) const {
  std::vector stamps{modificationTime(baseline_), modificationTime(request_.configFile)};
  for (const std::string& path : llvm::make_first_range(documents)) {
    auto database = findDatabase({.buildDirectory = request_.project.buildDirectory, .files = {path}});
    stamps.push_back(modificationTime(llvm::expectedToOptional(std::move(database)).value_or("")));
    for (llvm::StringRef above = path; !(above = llvm::sys::path::parent_path(above)).empty();)
      for (const llvm::StringRef name : {llvm::StringRef(kConfigName), llvm::StringRef(kBaselineName)})
        stamps.push_back(modificationTime(text("{0}/{1}", above, name)));
  }
  return stamps;
}

void Analyst::watch(const Documents& documents) {
  if (Clock::now() < nextLook_) return;
  nextLook_ = Clock::now() + kWatchInterval;
  if (stamps_ == stampsOf(documents)) return;
  const std::lock_guard lock(mutex_);
  due_ = due_.value_or(Clock::now());
  ++generation_;
}

void Analyst::work() {
  std::unique_lock lock(mutex_);
  while (!stops_) {
    const Documents documents = documents_;
    const unsigned generation = generation_;
    const bool isDue = due_ && *due_ <= Clock::now();
    if (isDue) due_.reset();
    lock.unlock();
    if (isDue) {
      stamps_ = stampsOf(documents);
      analyze(documents, generation);
    } else {
      watch(documents);
    }
    lock.lock();
    if (!stops_) changed_.wait_until(lock, due_.value_or(nextLook_));
  }
}

llvm::Expected<Analyzer> Analyst::check(const std::string& unit, const Documents& documents, unsigned generation,
                                        bool triesFixes, std::string& notice) {
  if (!modificationTime(unit)) return failure("save this file once, so that its command can be found");
  Request request = request_;
  request.project.files = {unit};
  request.selection.withProposals = true;
  request.run.limits.isCancelled = [this, &documents, generation] {
    watch(documents);
    return generation_ != generation;
  };
  auto analyzer = Analyzer::open(request);
  if (!analyzer) return analyzer;
  // Text that is as on disk is left out, so that the results of other commands are found in the cache.
  const bool mayImport = llvm::any_of(analyzer->project.units, [](const Unit& one) { return one.modules != nullptr; });
  for (const auto& [path, contents] : documents)
    if ((path == unit || mayImport || !isSourceFile(path)) && llvm::expectedToOptional(readFile(path)) != contents)
      analyzer->project.unsaved[path] = contents;
  const std::string usual = realPath(kBaselineName, analyzer->root);
  const std::string baseline = baseline_.empty() && modificationTime(usual) ? usual : baseline_;
  if (llvm::Error error =
          analyzer->check({.baseline = notice.empty() ? baseline : "", .triesFixes = triesFixes}).takeError()) {
    if (baseline.empty() || !notice.empty() || generation_ != generation) return error;
    // The baseline is often that of another build than the editor's. What follows the ';' is for the command line.
    notice =
        "not compared with the baseline: " + llvm::StringRef(llvm::toString(std::move(error))).split(';').first.str();
    return check(unit, documents, generation, triesFixes, notice);
  }
  std::erase_if(analyzer->report.findings, std::mem_fn(&Finding::lacksUnit));
  for (const Skipped& skipped : analyzer->report.skipped)
    if (skipped.kind == SkippedKind::Unit) return failure("{0}", word(skipped.reason));
  return analyzer;
}

/// Whether `unit` is the one to show this header. That stays the same for as long as it is open and has a use for it.
bool Analyst::shows(const std::string& unit, const std::string& header, const Analyzer& analyzer) {
  const auto isThere = [&](const auto& one) { return one.location.file == relativeTo(analyzer.root, header); };
  if (isSourceFile(header) || includers_.try_emplace(header, unit).first->second != unit) return false;
  if (llvm::any_of(analyzer.report.coroutines, isThere) || llvm::any_of(analyzer.report.findings, isThere)) return true;
  includers_.erase(header);
  return false;
}

/// A header that no open source shows is compiled by itself. Sizes come first for every file, and then the fixes.
void Analyst::analyze(const Documents& documents, unsigned generation) {
  std::erase_if(includers_,
                [&](const auto& one) { return !llvm::is_contained(llvm::make_first_range(documents), one.second); });
  Documents units = documents;
  std::ranges::stable_partition(units, [](const auto& document) { return isSourceFile(document.first); });
  for (const bool triesFixes : {false, true}) {
    Documents withFixes;
    std::set<std::string> shown;
    for (const auto& [unit, contents] : units) {
      if (shown.contains(unit)) continue;
      std::string notice;
      auto analyzer = check(unit, documents, generation, triesFixes, notice);
      const std::string problem = analyzer ? "" : llvm::toString(analyzer.takeError());
      if (generation_ != generation || (!analyzer && triesFixes)) return;
      for (const auto& [path, its] : documents) {
        const bool isItsOwn = path == unit || (analyzer ? shows(unit, path, *analyzer)
                                                        : includers_.contains(path) && includers_.at(path) == unit);
        if (!isItsOwn || !shown.insert(path).second) continue;
        publish_(path, its, analyzer ? std::optional(viewOf(path, its, *analyzer)) : std::nullopt,
                 analyzer ? notice : problem);
      }
      if (analyzer && llvm::any_of(analyzer->report.findings, [&](const Finding& finding) {
            return finding.rule == kLargeFrame.text.id &&
                   shown.contains(realPath(finding.location.file, analyzer->root));
          }))
        withFixes.emplace_back(unit, contents);
    }
    units = std::move(withFixes);
  }
}

}  // namespace corosize
