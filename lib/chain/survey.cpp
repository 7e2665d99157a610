#include "chain/survey.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <set>

#include "chain/graph.h"
#include "project/flags.h"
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
  return last.starts_with("operator") ? "operator" : last.split('[').first.str();
}

/// Which of the units that were not parsed can change a chain?
class Wanted {
 public:
  Wanted(const Report& report, bool withCallers) {
    for (const Coroutine& coroutine : report.coroutines)
      if (withCallers && !coroutine.lateUses.empty() && !coroutine.internal && !coroutine.system)
        called_.insert(wordOf(coroutine.name));
    for (const PlainFunction& lender : report.functions)
      if (withCallers && !lender.symbol.empty()) called_.insert(wordOf(lender.name));
    const auto addTakers = [&](const Lint& lint) {
      for (const Hazard& hazard : lint.suspects)
        if (withCallers && !hazard.taker.empty()) outside_.insert(wordOf(nameOfOutside(hazard.taker)));
    };
    llvm::for_each(report.coroutines, addTakers);
    llvm::for_each(report.functions, addTakers);
    const AwaitGraph graph(report);
    for (const std::string& name : graph.openCallees()) called_.insert(wordOf(name));
    for (const std::string& symbol : graph.outsideCallees()) outside_.insert(wordOf(nameOfOutside(symbol)));
    for (const AwaitGraph::Node& node : graph.nodes())
      if (node.coroutine || node.starts) starters_.insert(wordOf(*node.name));
  }

  /// It may define a function that is called for a task, or a plain one that is run and starts one.
  bool mayAddFrames(llvm::StringRef names) const {
    const auto mentions = [&](const llvm::StringSet<>& words) {
      return llvm::any_of(llvm::split(names, ' '), [&](llvm::StringRef name) { return words.contains(name); });
    };
    return mentions(called_) || (mentions(outside_) && mentions(starters_));
  }

  /// It seems to define a plain function that is run.
  bool mayGoOn(llvm::StringRef names) const {
    return llvm::any_of(llvm::split(names, ' '),
                        [&](llvm::StringRef name) { return name.consume_back("{") && outside_.contains(name); });
  }

 private:
  llvm::StringSet<> called_{"unbounded_channel", "unconstrained"};  // Rules look for these.
  llvm::StringSet<> outside_, starters_;
};

bool hasVendoredHeaders(const Unit& unit, const std::string& root) {
  return llvm::any_of(systemDirectories(unit.flags),
                      [&](const std::string& directory) { return isUnder(realPath(directory, unit.directory), root); });
}

}  // namespace

llvm::Expected<Report> surveyProject(const Project& project, const Selection& selection, const RunOptions& options,
                                     const SurveyHooks& hooks) {
  const bool withSystem = selection.withSystem();
  // A part cannot know which of its plain functions the other parts call.
  const Depth depth = withSystem || selection.isPartial ? Depth::IfAny : Depth::IfOwn;
  std::vector<Job> jobs;
  for (const auto [index, unit] : llvm::enumerate(project.units))
    if (index % selection.shards == selection.shard)
      jobs.push_back({.unit = unit,
                      .overlay = project.unsaved,
                      .depth = project.unsaved.empty() ? depth : Depth::Always,
                      .withSystem = withSystem,
                      .withVendored = selection.withVendored && hasVendoredHeaders(unit, project.root),
                      .proposes = selection.withProposals,
                      .mayUseObject = hooks.unusableObjects != nullptr});

  // A unit with no coroutine of its own is parsed only once a chain calls a function that it may define.
  Report report;
  std::vector<std::pair<Job, std::string>> unparsed;
  std::set<std::string> dispensable;  // If one of these does not parse, its callers' chains are lower bounds.
  while (!jobs.empty()) {
    std::vector<Report> parts;
    parts.push_back(std::move(report));
    auto outcomes = runJobs(jobs, project.root, options);
    if (!outcomes) return outcomes.takeError();
    for (auto [job, outcome] : llvm::zip(jobs, *outcomes)) {
      if (job.mayUseObject && outcome.from == Outcome::Source) hooks.unusableObjects->insert(job.unit.object);
      if (outcome.unparsedNames) {
        unparsed.emplace_back(
            Job{.unit = std::move(job.unit), .depth = outcome.knowsCoroutines ? Depth::Always : Depth::Calls},
            std::move(*outcome.unparsedNames));
      } else if (!dispensable.contains(job.unit.name) || !anyUnitFailed(outcome.report)) {
        hooks.onParsed(job.unit, outcome.report);
        parts.push_back(std::move(outcome.report));
      }
    }
    report = merge(std::move(parts));
    applySelection(selection, report);
    jobs.clear();
    if (unparsed.empty()) break;
    const Wanted wanted(report, selection.withCallers(report));
    std::erase_if(unparsed, [&](const auto& entry) {
      const auto& [job, names] = entry;
      if (!wanted.mayAddFrames(names)) {
        if (!wanted.mayGoOn(names) && !selection.withEveryUnit && !selection.isPartial) return false;
        dispensable.insert(job.unit.name);
      }
      jobs.push_back(job);
      return true;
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
    if (byUnit.contains(unit.name)) jobs.push_back({unit, Purpose::Stack, project.unsaved});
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
