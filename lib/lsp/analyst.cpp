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
                                        bool triesFixes) {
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
  for (const auto& [path, contents] : documents)
    if ((path == unit || !isSourceFile(path)) && llvm::expectedToOptional(readFile(path)) != contents)
      analyzer->project.unsaved[path] = contents;
  const std::string usual = realPath(kBaselineName, analyzer->root);
  const std::string baseline = baseline_.empty() && modificationTime(usual) ? usual : baseline_;
  if (llvm::Error error = analyzer->check({.baseline = baseline, .triesFixes = triesFixes}).takeError()) return error;
  for (const Skipped& skipped : analyzer->report.skipped)
    if (skipped.kind == SkippedKind::Unit) return failure("{0}", word(skipped.reason));
  return analyzer;
}

/// A header is shown as the first open source that includes it compiles it, or else by itself. Sizes come first for
/// every file, and then the fixes.
void Analyst::analyze(const Documents& documents, unsigned generation) {
  Documents units = documents;
  std::ranges::stable_partition(units, [](const auto& document) { return isSourceFile(document.first); });
  for (const bool triesFixes : {false, true}) {
    Documents withFixes;
    std::set<std::string> shown;
    for (const auto& [unit, contents] : units) {
      if (shown.contains(unit)) continue;
      auto analyzer = check(unit, documents, generation, triesFixes);
      if (generation_ != generation || (!analyzer && triesFixes)) return llvm::consumeError(analyzer.takeError());
      if (!analyzer) {
        publish_(unit, contents, analyzer.takeError());
        continue;
      }
      const Report& report = analyzer->report;
      for (const auto& document : documents) {
        const auto isThere = [&](const auto& one) {
          return one.location.file == relativeTo(analyzer->root, document.first);
        };
        const bool isMentioned = llvm::any_of(report.coroutines, isThere) || llvm::any_of(report.findings, isThere);
        if ((document.first == unit || (!isSourceFile(document.first) && isMentioned)) &&
            shown.insert(document.first).second)
          publish_(document.first, document.second, viewOf(document.first, document.second, *analyzer));
      }
      if (llvm::any_of(report.findings, [&](const Finding& finding) {
            return finding.rule == kLargeFrame.text.id &&
                   shown.contains(realPath(finding.location.file, analyzer->root));
          }))
        withFixes.emplace_back(unit, contents);
    }
    units = std::move(withFixes);
  }
}

}  // namespace corosize
