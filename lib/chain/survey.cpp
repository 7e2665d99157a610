#include "chain/survey.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <set>

#include "chain/graph.h"
#include "support/names.h"

namespace corosize {
namespace {

void applySelection(const Selection& selection, Report& report) {
  const llvm::Regex filter(selection.headerFilter);
  const auto isListed = [&](const Location& where, bool system) {
    return selection.all ||
           (selection.headerFilter.empty() ? !system
                                           : filter.match(where.file) || (!system && isSourceFile(where.file)));
  };
  for (Coroutine& coroutine : report.coroutines) coroutine.listed = isListed(coroutine.location, coroutine.system);
  std::erase_if(report.skipped, [&](const Skipped& s) {
    return s.kind != SkippedKind::Unit && s.reason.code() != Code::NoFrameType && !isListed(s.location, s.system);
  });
}

/// The last identifier of a function's name, as it stands in Screening::names.
std::string wordOf(const std::string& function) {
  const std::string bare = bareName(function);
  const llvm::StringRef last = llvm::StringRef(bare).substr(bare.rfind(':') + 1).ltrim('~');
  return " " + (last.starts_with("operator") ? "operator" : last.split('[').first.str()) + " ";
}

/// Which of the units that were not parsed can change a chain?
class Wanted {
 public:
  Wanted(const Report& report, bool withCallers) {
    for (const Coroutine& coroutine : report.coroutines)
      if (withCallers && !coroutine.lateUses.empty() && !coroutine.internal && !coroutine.system)
        called_.insert(wordOf(coroutine.name));
    const AwaitGraph graph(report);
    for (const std::string& name : graph.openCallees()) called_.insert(wordOf(name));
    for (const std::string& symbol : graph.unresolvedOutside()) outside_.insert(wordOf(llvm::demangle(symbol)));
    for (const AwaitGraph::Node& node : graph.nodes())
      if (node.coroutine || node.starts) starters_.insert(wordOf(*node.name));
  }

  /// It may define a function that is called for a task, or a plain one that is run and may start one.
  bool includes(llvm::StringRef names) const {
    const auto mentions = [&](const std::set<std::string>& words) {
      return llvm::any_of(words, [&](const std::string& word) { return names.contains(word); });
    };
    return mentions(called_) || (mentions(outside_) && mentions(starters_));
  }

 private:
  std::set<std::string> called_{" unbounded_channel ", " unconstrained "};  // Rules look for these.
  std::set<std::string> outside_, starters_;
};

/// Moves to `parts` the jobs that an earlier survey has done, and lets the others use objects where they may.
void takeKnownObjects(const ObjectUse& objects, std::vector<Job>& jobs, std::vector<Report>& parts) {
  for (Job& job : jobs)
    job.mayUseObject = !objects.toParse.contains(job.unit.name) && !objects.unusable.contains(job.unit.object);
  std::erase_if(jobs, [&](const Job& job) {
    const auto known = job.mayUseObject ? objects.read.find(job.unit.object) : objects.read.end();
    if (known != objects.read.end()) parts.push_back(known->second);
    return known != objects.read.end();
  });
}

}  // namespace

llvm::Expected<Report> surveyProject(const Project& project, const Selection& selection, const RunOptions& options,
                                     ObjectUse* objects) {
  const bool withSystem = selection.withSystem();
  // A shard cannot know which of its plain functions the other shards call.
  const Depth depth = withSystem || selection.shards > 1 ? Depth::IfAny : Depth::IfOwn;
  std::vector<Job> jobs;
  for (const auto [index, unit] : llvm::enumerate(project.units))
    if (index % selection.shards == selection.shard)
      jobs.push_back({.unit = unit, .depth = depth, .withSystem = withSystem});

  // A unit with no coroutine of its own is parsed only once a chain calls a function that it may define.
  Report report;
  std::vector<std::pair<Unit, std::string>> unparsed;
  while (!jobs.empty()) {
    std::vector<Report> parts;
    parts.push_back(std::move(report));
    if (objects) takeKnownObjects(*objects, jobs, parts);
    auto outcomes = runJobs(jobs, project.root, options);
    if (!outcomes) return outcomes.takeError();
    for (auto [job, outcome] : llvm::zip(jobs, *outcomes)) {
      if (job.mayUseObject && outcome.from == Outcome::Object) objects->read[job.unit.object] = outcome.report;
      if (job.mayUseObject && outcome.from == Outcome::Source) objects->unusable.insert(job.unit.object);
      if (outcome.unparsedNames) unparsed.emplace_back(std::move(job.unit), std::move(*outcome.unparsedNames));
      parts.push_back(std::move(outcome.report));
    }
    report = merge(std::move(parts));
    applySelection(selection, report);
    jobs.clear();
    if (unparsed.empty()) break;
    const Wanted wanted(report, selection.withCallers);
    std::erase_if(unparsed, [&](const auto& entry) {
      const bool needed = wanted.includes(entry.second);
      if (needed) jobs.push_back({entry.first});
      return needed;
    });
  }
  return report;
}

llvm::Error addStacks(Report& report, const Project& project, const RunOptions& options) {
  std::map<std::string, std::multimap<llvm::StringRef, Coroutine*>> byUnit;
  for (Coroutine& coroutine : report.coroutines)
    for (const std::string& unit : coroutine.units)
      if (coroutine.listed) byUnit[unit].emplace(coroutine.symbol, &coroutine);
  std::vector<Job> jobs;
  for (const Unit& unit : project.units)
    if (byUnit.contains(unit.name)) jobs.push_back({unit, Purpose::Stack});
  auto outcomes = runJobs(jobs, project.root, options);
  if (!outcomes) return outcomes.takeError();
  for (const auto [job, outcome] : llvm::zip(jobs, *outcomes)) {
    llvm::append_range(report.skipped, outcome.report.skipped);
    for (const Coroutine& function : outcome.report.coroutines)
      for (const auto& [symbol, coroutine] : llvm::make_range(byUnit[job.unit.name].equal_range(function.symbol)))
        coroutine->stack = std::max(coroutine->stack, function.stack);
  }
  return llvm::Error::success();
}

llvm::Expected<Report> surveyBuiltFiles(const Arguments& paths, const BuiltContext& context, const Selection& selection,
                                        const RunOptions& options) {
  auto parts = readBuiltFiles(paths, context, options);
  if (!parts) return parts.takeError();
  Report report = merge(std::move(*parts));
  applySelection(selection, report);
  return report;
}

Report combineReports(std::vector<Report> reports, const Selection& selection) {
  Report report = merge(std::move(reports));
  if (selection.withSystem()) applySelection(selection, report);
  return report;
}

}  // namespace corosize
