#include "unit/survey.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <set>

#include "chain/graph.h"
#include "model/names.h"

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
  std::erase_if(report.skipped,
                [&](const Skipped& s) { return s.kind != SkippedKind::Unit && !isListed(s.location, s.system); });
}

/// The last identifier of each function that is called and not yet seen defined.
std::set<std::string> wantedNames(const Report& report) {
  std::set<std::string> names;
  for (const Call* call : AwaitGraph(report).unresolvedCalls()) {
    const std::string bare = bareName(call->name);
    const llvm::StringRef last = llvm::StringRef(bare).substr(bare.rfind(':') + 1);
    names.insert(" " + (last.starts_with("operator") ? "operator" : last.str()) + " ");
  }
  return names;
}

}  // namespace

llvm::Expected<Report> surveyProject(const Project& project, const Selection& selection, const RunOptions& options) {
  const bool withSystem = selection.all || !selection.headerFilter.empty();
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
    auto outcomes = runJobs(jobs, project.root, options);
    if (!outcomes) return outcomes.takeError();
    std::vector<Report> parts;
    parts.push_back(std::move(report));
    for (auto [job, outcome] : llvm::zip(jobs, *outcomes)) {
      if (outcome.unparsedNames) unparsed.emplace_back(std::move(job.unit), std::move(*outcome.unparsedNames));
      parts.push_back(std::move(outcome.report));
    }
    report = merge(std::move(parts));
    applySelection(selection, report);
    jobs.clear();
    const std::set<std::string> wanted = unparsed.empty() ? std::set<std::string>() : wantedNames(report);
    std::erase_if(unparsed, [&](const auto& entry) {
      const bool needed =
          llvm::any_of(wanted, [&](const std::string& name) { return llvm::StringRef(entry.second).contains(name); });
      if (needed) jobs.push_back({entry.first});
      return needed;
    });
  }
  if (selection.shards == 1) dropUnreachable(report);
  computeChains(report);
  return report;
}

Report combineReports(std::vector<Report> reports, const Selection& selection) {
  Report report = merge(std::move(reports));
  if (selection.all || !selection.headerFilter.empty()) applySelection(selection, report);
  dropUnreachable(report);
  computeChains(report);
  return report;
}

}  // namespace corosize
