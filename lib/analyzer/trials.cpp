// What the analyzer finds out by compiling again: fixes, rewrites and experiments.
#include "analyzer/analyzer.h"
#include "binary/demangle.h"
#include "check/check.h"
#include "fix/verify.h"
#include "support/names.h"

namespace corosize {

Workbench Analyzer::workbench() const {
  return {.project = project,
          .run = request_.run,
          .maxStack =
              [this](const Coroutine& c) { return request_.budgets ? policy.limitsFor(c).maxStack : kDefaultMaxStack; },
          .frameBudget = [this](const Coroutine& c) { return policy.frameBudget(c); },
          .hasEveryUnit = hasEveryUnit() || request_.isDeclared,  // The merge then has the last word.
          .overlay = project.unsaved,
          .usage = usage_.value_or(Usage())};
}

llvm::Error Analyzer::weigh(const Measurement& measurement) {
  auto weights = corosize::weigh(report, measurement);
  if (!weights) return weights.takeError();
  usage_ = std::move(weights->usage);
  for (const Coroutine& coroutine : report.coroutines) {
    liveBytes_ += coroutine.liveBytes();
    allocatedBytes_ += coroutine.allocatedBytes();
  }
  if (!weights->lacking.empty())
    request_.run.warn(text(
        "{0} of the measurement could not be matched to the source, such as {1}; --all adds those of libraries",
        counted(weights->lacking.size(), "coroutine"), shorten(nameOfSymbol(weights->lacking.front()->symbol), 80)));
  return llvm::Error::success();
}

bool Analyzer::matters(const Coroutine& coroutine) const {
  constexpr Bytes kShare = 50;
  return coroutine.liveBytes() * kShare > liveBytes_ || coroutine.allocatedBytes() * kShare > allocatedBytes_;
}

/// A unit that came from the cache without proposals, or before a measurement, is parsed again, for the wanted
/// coroutines alone.
llvm::Error Analyzer::addProposals(Wanted wanted) {
  Workbench bench = workbench();
  std::vector<Coroutine*> lacking;
  std::set<std::string> units;
  for (const std::vector<const Coroutine*>& frames : bench.focusOn(report, wanted))
    for (const Coroutine* frame : frames) {
      Coroutine& c = report.coroutines[frame - report.coroutines.data()];
      static_cast<Remedies&>(c) = proposed_[{c.location, c.symbol, c.size, c.toolchain, c.units}];
      if ((c.isProposed && !usage_) || c.approximate || c.system) continue;
      lacking.push_back(&c);
      units.insert(c.units.begin(), c.units.end());
    }
  bench.run.expect("looking for fixes", 1);
  auto again = bench.measure(units, {bench.overlay}, Purpose::Trial);
  if (!again) return again.takeError();
  for (Coroutine* coroutine : lacking)
    for (const Coroutine* same : successorsOf({coroutine}, {}, *again)) static_cast<Remedies&>(*coroutine) = *same;
  return llvm::Error::success();
}

llvm::Error Analyzer::addFixes(Wanted wanted) {
  if (!request_.hasSources()) return llvm::Error::success();
  const auto hasSource = [&](const Coroutine& c) { return c.basis != Basis::Binary && wanted(c); };
  if (llvm::Error error = addProposals(hasSource)) return error;
  return offerFixes(report, hasSource, workbench());
}

llvm::Expected<std::vector<const Coroutine*>> Analyzer::lookUpAll(const Arguments& queries) const {
  std::vector<const Coroutine*> all;
  for (const std::string& query : queries) {
    auto matches = lookUp(query);
    if (!matches) return matches;
    llvm::append_range(all, *matches);
  }
  return all;
}

llvm::Expected<Rewrite> Analyzer::shrink(const RewriteRequest& request) {
  // A unit that failed may instantiate or include what we would edit, so only source files' own coroutines are safe.
  const bool partial = anyUnitFailed(report);
  if (partial) request_.run.warn("headers are left alone, since some units could not be analysed");
  auto named = lookUpAll(request.only);
  if (!named) return named.takeError();
  const auto wanted = [&](const Coroutine& c) {
    return (named->empty() ? (usage_ ? matters(c) && policy.frameBudget(c) != kNoBudget && !c.system
                                     : c.size > policy.frameBudget(c))
                           : llvm::is_contained(*named, &c)) &&
           (!partial || isSourceFile(c.location.file));
  };
  if (llvm::Error error = addProposals(wanted)) return error;
  return planRewrite(report, wanted, request.kinds, workbench());
}

llvm::Expected<Rewrite> Analyzer::applyFixIts(llvm::StringRef rule, const Arguments& only,
                                              std::vector<Finding>& fixed) {
  auto named = lookUpAll(only);
  if (!named) return named.takeError();
  std::vector<Edit> edits;
  std::set<std::string> units;
  const Verdicts verdicts = corosize::check(report, policy, request_.word);
  for (const auto [coroutine, findings] : llvm::zip(report.coroutines, verdicts))
    for (const Finding& finding : findings) {
      if (finding.rule != rule || finding.fixes.empty() || !(named->empty() || llvm::is_contained(*named, &coroutine)))
        continue;
      llvm::append_range(edits, finding.fixes.front().edits);
      units.insert(coroutine.units.begin(), coroutine.units.end());
      fixed.push_back(finding);
    }
  return planEdits(std::move(edits), units, workbench());
}

llvm::Expected<Tuning> Analyzer::tune() {
  Workbench bench = workbench();
  bench.withSystem = request_.selection.withSystem();
  return corosize::tune(report, bench);
}

}  // namespace corosize
