// A check from start to end: the baseline decides which units are parsed, and then which findings are new.
#include "check/check.h"

#include <llvm/Support/FileSystem.h>

#include "analyzer/analyzer.h"
#include "check/gate.h"
#include "support/names.h"

namespace corosize {
namespace {

llvm::Expected<Baseline> readBaseline(const CheckRequest& request) {
  const std::string& path = request.baseline;
  if (path.empty()) return Baseline();
  if (!llvm::sys::fs::exists(path)) {
    if (request.updatesBaseline) return Baseline();
    return failure("the baseline {0} does not exist; pass --update-baseline to write it", path);
  }
  auto contents = readFile(path);
  if (!contents) return contents.takeError();
  // A file that is not a baseline may be something else of value, so it is never replaced. An empty one is not.
  if (request.updatesBaseline && llvm::StringRef(*contents).trim().empty()) return Baseline();
  auto baseline = parseBaseline(*contents);
  if (baseline) return baseline;
  return failure("{0}: {1}\nTo start afresh, delete it and pass --update-baseline.", path,
                 llvm::toString(baseline.takeError()));
}

std::size_t countOf(const Verdicts& verdicts) {
  std::size_t count = 0;
  for (const std::vector<Finding>& findings : verdicts) count += findings.size();
  return count;
}

}  // namespace

class Analyzer::Check {
 public:
  Check(Analyzer& analyzer, const CheckRequest& asked, Baseline baseline)
      : analyzer_(analyzer), asked_(asked), baseline_(std::move(baseline)) {}

  llvm::Expected<Omissions> run() {
    if (llvm::Error error = adoptBaseline()) return error;
    if (llvm::Error error = survey()) return error;
    if (llvm::Error error = analyzer_.complete()) return error;
    if (!request_.binaries.empty() && !baseline_.entries.empty() && report_.coroutines.empty() &&
        report_.skipped.empty())
      return failure("these files show no coroutine, though {0} has some; build each unit with -g", asked_.baseline);
    if (llvm::Error error = judge()) return error;
    if (const auto count =
            llvm::count_if(report_.coroutines, [](const Coroutine& c) { return c.listed && c.basis == Basis::Binary; }))
      request_.run.inform(
          text("for {0}, built files gave only the size; chains, allocations and the rules that need the source are "
               "not checked",
               counted(count, "coroutine")));
    if (llvm::Error error = asked_.triesFixes ? addFixes() : llvm::Error::success()) return error;
    report_.findings = collectFindings(report_, std::move(verdicts_), request_.word);
    return Omissions{accepted_, analyzer_.skipped_.size()};
  }

 private:
  bool isWhole() const {
    return request_.project.files.empty() && request_.hasSources() && !request_.selection.isPartial;
  }

  llvm::Error adoptBaseline() {
    Settings budgets = request_.budgets.value_or(Settings());
    inheritBudgets(baseline_.budgets, budgets);
    request_.budgets = baseline_.budgets = budgets;
    if (asked_.tracksAll == true && !baseline_.tracksAll && !asked_.updatesBaseline)
      return failure("{0} holds only findings; write it again with --track all --update-baseline", asked_.baseline);
    request_.selection.withVendored = baseline_.tracksAll = asked_.tracksAll.value_or(baseline_.tracksAll);
    request_.selection.withProposals = request_.selection.withProposals || asked_.triesFixes;
    // The configuration is looked for beside each coroutine, so it is known only once those are.
    request_.selection.withCallers = [budgets, root = analyzer_.root,
                                      file = request_.configFile](const Report& report) {
      const auto policy = llvm::expectedToOptional(Policy::load(report, root, budgets, file));
      return policy && policy->enablesOptionalRule();
    };
    return llvm::Error::success();
  }

  /// Parses every unit, or with --built those that the baseline does not know to be good.
  llvm::Error survey() {
    if (!request_.hasSources()) return analyzer_.survey();
    const Project& project = analyzer_.project;
    // Records change with every edit, so they are renewed only on request, and updates stay easy to merge.
    const bool writesRecords = asked_.updatesBaseline && (request_.built || baseline_.units.empty());
    const bool readsRecords =
        request_.built && !asked_.updatesBaseline && !asked_.baseline.empty() && !asked_.needsEveryUnit;
    if (readsRecords && isWhole() && baseline_.units.empty())
      request_.run.inform(
          text("{0} has no record of its units, so all are parsed; --update-baseline adds that", asked_.baseline));
    if (!isWhole() || !(writesRecords || (readsRecords && !baseline_.units.empty())))
      return surveyProject(project, request_.selection, request_.run).moveInto(report_);

    if (llvm::Error error =
            Gate::open(project, request_.selection, request_.run, baseline_, request_.configFile).moveInto(gate_))
      return error;
    if (writesRecords) return gate_->surveyAll().moveInto(report_);
    if (llvm::Error error = gate_->surveyChanges(baseline_).moveInto(report_)) return error;
    analyzer_.skipped_ = gate_->skipped();
    if (gate_->changed() > 1 && 2 * gate_->changed() > project.units.size())
      request_.run.inform(
          text("{0} have changed since {1} recorded them; to skip them again, pass --built with --update-baseline",
               counted(gate_->changed(), "unit"), asked_.baseline));
    return llvm::Error::success();
  }

  /// Whether this run speaks for a unit: it took in every unit, or this one, or this one is gone.
  std::function<bool(const std::string&)> coverage() const {
    if (isWhole() || (request_.isDeclared && !request_.from.empty()))
      return [&](const std::string& unit) { return !analyzer_.skipped_.contains(unit); };
    std::set<std::string> analysed;
    for (const Coroutine& coroutine : report_.coroutines)
      analysed.insert(coroutine.units.begin(), coroutine.units.end());
    for (const PlainFunction& function : report_.functions)
      analysed.insert(function.units.begin(), function.units.end());
    if (request_.selection.shards == 1)
      for (const Unit& unit : analyzer_.project.units) analysed.insert(unit.name);
    const auto exists = [this](const std::string& unit) {
      return llvm::sys::fs::exists(realPath(unit, analyzer_.root));
    };
    // Saved reports may be some shards only, and where there are no sources a missing file proves nothing.
    const bool hasSources = llvm::any_of(analysed, exists);
    return [=](const std::string& unit) { return analysed.contains(unit) || (hasSources && !exists(unit)); };
  }

  /// The findings that the baseline accepts in units that were left out.
  std::size_t acceptedInSkipped() const {
    std::set<std::pair<std::string, std::string>> judged;
    for (const Coroutine& coroutine : report_.coroutines) judged.emplace(coroutine.location.file, idOf(coroutine));
    for (const PlainFunction& function : report_.functions) judged.emplace(function.location.file, idOf(function));
    std::size_t count = 0;
    for (const BaselineEntry& entry : baseline_.entries)
      if (analyzer_.skipped_.contains(entry.unit()) && !judged.contains({entry.frame.file, entry.frame.id}))
        for (const auto& [rule, findings] : entry.accepted) count += findings;
    return count;
  }

  llvm::Error judge() {
    const Policy& policy = analyzer_.policy;
    const auto limitsStack = [&](const Coroutine& coroutine) {
      const Limits limits = policy.limitsFor(coroutine);
      return limits.stackBudget != kNoBudget && limits.reports(kLargeStack.text.id);
    };
    if (request_.binaries.empty() && llvm::any_of(report_.coroutines, limitsStack))
      if (llvm::Error error = analyzer_.addStacks()) return error;
    for (Coroutine& coroutine : report_.coroutines)
      if (baseline_.tracksAll && coroutine.isVendored() && !coroutine.listed)
        coroutine.listed = coroutine.isOnlyTracked = true;
    verdicts_ = corosize::check(report_, policy, request_.word);
    const std::size_t found = countOf(verdicts_);

    const auto covers = coverage();
    const bool updates = asked_.updatesBaseline && !anyUnitFailed(report_) && !anySizeUnread(report_);
    if (asked_.updatesBaseline && !updates)
      request_.run.warn(text("{0} is left as it was, because some units could not be analysed", asked_.baseline));
    if (updates) baseline_ = updateBaseline(baseline_, report_, policy, covers, verdicts_);
    auto warnings =
        applyBaseline(baseline_, report_, policy, covers, request_.word, verdicts_, &analyzer_.acceptedSizes);
    if (!warnings) return failure("{0}: {1}", asked_.baseline, llvm::toString(warnings.takeError()));
    if (updates && gate_ && countOf(verdicts_) == 0) baseline_.units = gate_->record(baseline_);
    if (llvm::Error error = updates ? writeFile(asked_.baseline, printBaseline(baseline_)) : llvm::Error::success())
      return error;
    llvm::for_each(*warnings, request_.run.warn);
    accepted_ = found - std::min(found, countOf(verdicts_)) + acceptedInSkipped();
    for (Coroutine& coroutine : report_.coroutines) coroutine.listed = coroutine.listed && !coroutine.isOnlyTracked;
    return llvm::Error::success();
  }

  llvm::Error addFixes() {
    const auto hasFixes = [](const Finding& finding) {
      return finding.rule == kLargeFrame.text.id && !finding.isShared;
    };
    std::set<const Coroutine*> wanted;
    for (const auto [coroutine, findings] : llvm::zip(report_.coroutines, verdicts_))
      if (llvm::any_of(findings, hasFixes)) wanted.insert(&coroutine);
    return wanted.empty() ? llvm::Error::success()
                          : analyzer_.addFixes([&](const Coroutine& c) { return wanted.contains(&c); });
  }

  Analyzer& analyzer_;
  Request& request_ = analyzer_.request_;
  Report& report_ = analyzer_.report;
  const CheckRequest& asked_;
  Baseline baseline_;
  std::optional<Gate> gate_;  ///< Set if its records are read, or are to be written.
  Verdicts verdicts_;
  std::size_t accepted_ = 0;
};

llvm::Expected<Omissions> Analyzer::check(const CheckRequest& request) {
  auto baseline = readBaseline(request);  // First, so that a bad one does not cost an analysis.
  if (!baseline) return baseline.takeError();
  return Check(*this, request, std::move(*baseline)).run();
}

}  // namespace corosize
