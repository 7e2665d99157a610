#include "check/gate.h"

#include <llvm/ADT/STLExtras.h>

#include "driver/cache.h"
#include "project/compiler.h"
#include "project/flags.h"
#include "support/error.h"

namespace corosize {
namespace {

std::string digestOf(llvm::StringRef words) { return hashContents(words).substr(0, 16); }

/// The files that a unit's parse or its compiler has read and its scan has not, those of the toolchain aside.
void addUnscanned(const Unit& unit, const std::string& root, const Report& report, const std::set<std::string>& scanned,
                  std::vector<std::string>& also) {
  Arguments system = systemDirectories(unit.compiler.parseFlags);
  for (std::string& directory : system) directory = realPath(directory, unit.directory);
  for (const std::string& file : report.files)
    if (!file.starts_with('?') && !scanned.contains(file) && !llvm::is_contained(also, file) &&
        (isUnder(realPath(file, root), root) ||
         llvm::none_of(system, [&](const std::string& directory) { return isUnder(file, directory); })))
      also.push_back(file);
}

}  // namespace

llvm::Expected<Gate> Gate::open(const Project& project, const Selection& selection, const RunOptions& options,
                                const Baseline& baseline, const std::string& configFile) {
  Gate gate(project, selection, options);
  std::vector<Job> jobs;
  jobs.reserve(project.units.size());
  for (const Unit& unit : project.units) jobs.push_back({unit, Purpose::Files});
  auto outcomes = runJobs(jobs, project.root, options);
  if (!outcomes) return outcomes.takeError();
  Names unscanned;
  for (const auto [unit, outcome] : llvm::zip_equal(project.units, *outcomes)) {
    gate.now_.try_emplace(unit.name);
    gate.commands_[unit.name] += commandDigestOf(unit, project.root);
    gate.files_[unit.name].insert(outcome.report.files.begin(), outcome.report.files.end());
    if (anyUnitFailed(outcome.report)) unscanned.insert(unit.name);
  }
  for (const std::string& unit : unscanned) gate.commands_.erase(unit);
  for (const auto& [unit, record] : gate.now_) gate.inputsOf(unit, {});  // Before any analysis, in case of an edit.
  gate.readSettings(baseline, configFile);
  return gate;
}

void Gate::readSettings(const Baseline& baseline, const std::string& configFile) {
  Names files;
  for (const auto& [file, hash] : contents_) files.insert(file);
  settings_ = text("{0} {1} {2} {3}\n{4}", COROSIZE_VERSION, ourCompiler().version, selection_.all,
                   selection_.headerFilter, printBaseline({baseline.tracksAll, baseline.budgets}));
  // A whole run says what is wrong with a configuration, if it needs that one.
  const auto policy = llvm::expectedToOptional(Policy::load(files, project_.root, baseline.budgets, configFile));
  if (!policy) return commands_.clear();
  for (const auto& [path, contents] : policy->sources())
    settings_ += relativeTo(project_.root, path) + hashContents(contents);
  selection_.withCallers = [does = policy->enablesOptionalRule()](const Report&) { return does; };
  linksEverything_ = !policy->assumptions().calls.empty();
  needsWholeInputs_ = linksEverything_ || policy->enablesOptionalRule() || policy->limitsStack();
}

/// Empty if they are not known.
std::string Gate::inputsOf(const std::string& unit, llvm::ArrayRef<std::string> also) {
  if (!commands_.contains(unit)) return "";
  std::string all = commands_[unit];
  const auto add = [&](const std::string& file) {
    all += file;
    if (file.starts_with('?')) return;
    const auto [known, isNew] = contents_.try_emplace(file);
    // A generated header may name the checkout.
    if (const auto contents = isNew ? llvm::expectedToOptional(readFile(realPath(file, project_.root))) : std::nullopt)
      known->second = hashContents(withoutRoot(*contents, project_.root));
    all += known->second;
  };
  llvm::for_each(files_[unit], add);
  llvm::for_each(also, add);
  return digestOf(all);
}

std::map<std::string, std::string> Gate::sealsFor(const Baseline& baseline) const {
  std::map<std::string, Baseline> byFile;
  for (const BaselineEntry& entry : baseline.entries) byFile[entry.frame.file].entries.push_back(entry);
  std::map<std::string, std::string> entries;
  for (auto& [file, its] : byFile) entries[file] = digestOf(printBaseline(std::move(its)));

  const UnitGraph graph(now_);
  std::map<std::string, std::string> seals;
  for (const auto& [unit, record] : now_) {
    if (record.summary.empty()) continue;
    std::string all = digestOf(settings_) + unit;
    Names files = files_.at(unit);
    files.insert(record.also.begin(), record.also.end());
    for (const std::string& file : files)
      if (const auto found = entries.find(file); found != entries.end()) all += found->second;
    for (const auto* other : graph.reachedFrom(unit))
      all += other->first + other->second.summary + (needsWholeInputs_ ? other->second.inputs : "");
    seals[unit] = digestOf(all);
  }
  return seals;
}

/// Also brings the records of the units that it parses up to date.
llvm::Expected<Report> Gate::survey(llvm::function_ref<bool(const std::string&)> includes, const Selection& selection) {
  Project part{project_.root};
  llvm::copy_if(project_.units, std::back_inserter(part.units), [&](const Unit& unit) { return includes(unit.name); });
  std::map<std::string, std::vector<Report>> parsed;
  const auto keep = [&](const Unit& unit, const Report& report) {
    if (!parsed.contains(unit.name)) now_[unit.name] = {};
    if (anyUnitFailed(report)) failed_.insert(unit.name);
    addUnscanned(unit, project_.root, report, files_[unit.name], now_[unit.name].also);
    parsed[unit.name].push_back(report);
  };
  auto report = surveyProject(part, selection, options_, {.onParsed = keep});
  for (auto& [unit, reports] : parsed) {
    if (llvm::all_of(reports, [](const Report& one) { return one.coroutines.empty() && one.functions.empty(); }))
      idle_.insert(unit);
    summarize(std::move(reports), now_[unit]);
  }
  for (auto& [unit, record] : now_)
    if (includes(unit)) record.inputs = inputsOf(unit, record.also);
  return report;
}

Gate::Names Gate::unitsToJudge(const Baseline& baseline) const {
  Names units;
  for (const auto& [unit, seal] : sealsFor(baseline))
    if (const auto old = baseline.units.find(unit);
        !idle_.contains(unit) &&
        (old == baseline.units.end() || old->second.seal != seal || old->second.inputs.empty()))
      units.insert(unit);
  return units;
}

/// An entry that its own unit has lost may live on in another that reads its file. And the entries of one coroutine's
/// several layouts can be told apart only with all its units at hand.
Gate::Names Gate::readersOfUncertain(const Baseline& baseline, const Report& report) const {
  std::set<std::pair<std::string, std::string>> present;
  for (const Coroutine& coroutine : report.coroutines) present.emplace(coroutine.location.file, idOf(coroutine));
  std::map<std::pair<std::string, std::string>, unsigned> layouts;
  Names readers;
  for (const BaselineEntry& entry : baseline.entries) {
    const std::pair key(entry.frame.file, entry.frame.id);
    if (present.contains(key) ? ++layouts[key] > 1 : !skipped_.contains(entry.unit()))
      for (const std::string& unit : skipped_)
        if (files_.at(unit).contains(entry.frame.file)) readers.insert(unit);
  }
  return readers;
}

llvm::Expected<Report> Gate::surveyChanges(const Baseline& baseline) {
  // What is parsed now is asked for again below.
  auto scratch = Scratch::create();
  if (!scratch) return scratch.takeError();
  if (options_.cacheDirectory.empty()) options_.cacheDirectory = scratch->directory();

  Names changed;
  for (auto& [unit, record] : now_) {
    const auto old = baseline.units.find(unit);
    if (old != baseline.units.end() && !old->second.inputs.empty() &&
        old->second.inputs == inputsOf(unit, old->second.also))
      record = old->second;
    else
      changed.insert(unit);
  }
  changed_ = changed.size();
  Selection everything = selection_;
  everything.withEveryUnit = true;
  if (auto first = survey([&](const std::string& unit) { return changed.contains(unit); }, everything); !first)
    return first;
  const bool hasLostUnit = llvm::any_of(baseline.units, [&](const auto& old) { return !now_.contains(old.first); });
  const bool needsAll = !failed_.empty() || (linksEverything_ && (hasLostUnit || !changed.empty()));

  // Each round may find that more is needed: a unit with no coroutine is parsed only when a chain calls it.
  Report report;
  for (Names roots, judged; true;) {
    roots.merge(unitsToJudge(baseline));
    const std::size_t count = judged.size();
    const UnitGraph graph(now_);
    for (const std::string& root : roots)
      for (const auto* unit : graph.reachedFrom(root)) judged.insert(unit->first);
    skipped_.clear();
    for (const auto& [unit, record] : now_)
      if (needsAll || (linksEverything_ && !roots.empty()))
        judged.insert(unit);
      else if (!record.summary.empty() && !judged.contains(unit) && !idle_.contains(unit))
        skipped_.insert(unit);
    if (judged.size() != count) {
      const auto includes = [&](const std::string& unit) { return !skipped_.contains(unit); };
      if (llvm::Error error = survey(includes, selection_).moveInto(report)) return error;
      continue;
    }
    Names readers = readersOfUncertain(baseline, report);
    if (readers.empty()) return report;
    roots.merge(readers);
  }
}

llvm::Expected<Report> Gate::surveyAll() {
  return survey([](const std::string&) { return true; }, selection_);
}

UnitRecords Gate::record(const Baseline& baseline) {
  for (auto& [unit, seal] : sealsFor(baseline)) now_[unit].seal = std::move(seal);
  return now_;
}

}  // namespace corosize
