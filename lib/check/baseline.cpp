#include "check/baseline.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/TargetParser/Triple.h>

#include "check/growth.h"
#include "model/spelling.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

/// One coroutine has an entry for each size that units give it, and units may come to agree or to differ. Then it is
/// held to the least of what its own units had, or else to the most that any had.
void holdEachUnit(const Baseline& baseline, const Report& report, std::vector<const BaselineEntry*>& entries) {
  std::map<std::pair<std::string, std::string>, std::vector<const BaselineEntry*>> bySymbol;
  for (const BaselineEntry& entry : baseline.entries)
    if (!isLambda(entry.frame)) bySymbol[{entry.frame.file, entry.frame.id}].push_back(&entry);
  for (auto [coroutine, entry] : llvm::zip_equal(report.coroutines, entries)) {
    const auto alike = coroutine.listed && !coroutine.isPlain
                           ? bySymbol.find({coroutine.location.file, idOf(coroutine)})
                           : bySymbol.end();
    if (alike == bySymbol.end()) continue;
    const std::vector<const BaselineEntry*>& all = alike->second;
    if (!entry) entry = *llvm::max_element(all, [](auto* a, auto* b) { return a->frame.size < b->frame.size; });
    for (const BaselineEntry* own : all)
      if (own->frame.size < entry->frame.size && llvm::is_contained(coroutine.units, own->unit) &&
          llvm::count_if(all, [&](const BaselineEntry* other) { return other->unit == own->unit; }) == 1)
        entry = own;
  }
}

/// For each coroutine of the report, its entry or null.
std::vector<const BaselineEntry*> findEntries(const Baseline& baseline, const Report& report, Coverage covers,
                                              const Verdicts& verdicts) {
  std::vector<std::size_t> order;
  std::set<std::pair<std::string, std::string>> present;
  for (const auto [index, coroutine] : llvm::enumerate(report.coroutines)) {
    if (!coroutine.listed) continue;
    order.push_back(index);
    present.emplace(coroutine.location.file, coroutine.name);
  }
  // Of two lambdas with equal frames, the entry is for the one that has findings.
  std::ranges::stable_partition(order, [&](std::size_t index) { return !verdicts[index].empty(); });
  std::vector<Snapshot> after;
  after.reserve(order.size());
  std::set<std::string> built;
  for (const std::size_t index : order)
    if (after.emplace_back(snapshotOf(report.coroutines[index])).isBuilt) built.insert(after.back().id);

  // An entry of a unit that was left out must not pass for a coroutine that was renamed or moved.
  std::vector<const BaselineEntry*> candidates;
  std::vector<Snapshot> before;
  for (const BaselineEntry& entry : baseline.entries) {
    if (!covers(entry.unit) && !present.contains({entry.frame.file, entry.frame.name}) &&
        !built.contains(entry.frame.id))
      continue;
    candidates.push_back(&entry);
    before.push_back(entry.frame);
  }
  std::vector<const BaselineEntry*> entries(report.coroutines.size());
  for (const auto [index, found] : llvm::zip(order, findPredecessors(before, after)))
    if (found) entries[index] = candidates[*found];
  return entries;
}

/// What a built file does not tell is taken to be as in the other.
Toolchain completedBy(Toolchain toolchain, const Toolchain& other) {
  if (other.compiler.starts_with(toolchain.compiler + " ")) toolchain.compiler = other.compiler;
  if (toolchain.optimization.empty()) toolchain.optimization = other.optimization;
  const auto architecture = [](const std::string& target) { return llvm::Triple(target).getArch(); };
  if (toolchain.target.empty() ||
      (toolchain.target.find('-') == std::string::npos &&
       architecture(toolchain.target) == architecture(other.target)) ||
      (toolchain.target == "arm" && llvm::Triple(other.target).isThumb()))
    toolchain.target = other.target;
  return toolchain;
}

/// "clang 22.1.8" and "clang 22.1.9" are one release series.
bool differsOnlyInRelease(const Toolchain& a, const Toolchain& b) {
  const auto series = [](const Toolchain& t) { return llvm::StringRef(t.compiler).split('.').first; };
  return series(a) == series(b) && a.target == b.target && a.optimization == b.optimization;
}

std::string fullName(const Toolchain& toolchain) {
  return text("{0} {1} {2}", toolchain.compiler, toolchain.optimization, toolchain.target);
}

Finding& withBaseline(Finding& finding, std::uint64_t allocations) {
  finding.message += text(" and the {0} of the baseline", allocations);
  return finding;
}

/// Returns the accepted rules that now have fewer findings.
std::vector<std::string> applyEntry(const BaselineEntry& entry, const AwaitGraph::Node& node, const Limits& limits,
                                    std::vector<Finding>& findings) {
  const Coroutine& coroutine = *node.coroutine;
  std::map<std::string, Bytes> left = entry.accepted;
  std::vector<Finding> kept;
  for (Finding& finding : findings) {
    const bool known = left[finding.rule] > 0;
    if (known) --left[finding.rule];
    if (known && finding.rule == kLargeFrame.text.id && frameGrew(entry, coroutine, limits))
      blameObject(entry, coroutine, finding);
    else if (known && finding.rule == kLargeChain.text.id &&
             !limits.tolerance.allows(entry.chain, coroutine.chain.peakBytes))
      finding.message += text(" and the {0} B of the baseline", entry.chain);
    else if (known && finding.rule == kLargeStack.text.id &&
             !limits.tolerance.allows(entry.stack, coroutine.stack.value_or(0)))
      finding.message += text(" and the {0} B of the baseline", entry.stack);
    else if (known && finding.rule == kManyAllocations.text.id && coroutine.chain.allocations > entry.allocations)
      blameAllocation(entry, node, withBaseline(finding, entry.allocations));
    else if (known)
      continue;
    if (limits.reports(finding.rule, coroutine, finding.location)) kept.push_back(std::move(finding));
  }
  findings = std::move(kept);
  std::vector<std::string> spare;
  for (const auto& [rule, count] : left)
    if (count > 0 && (coroutine.basis != Basis::Binary || rule == kLargeFrame.text.id)) spare.push_back(rule);
  return spare;
}

/// A built file changes only the size in what the source has given.
BaselineEntry resized(BaselineEntry entry, const Coroutine& built, llvm::ArrayRef<Finding> findings) {
  if (roundedLike(built, entry.frame.size) != built.size) {
    if (entry.chain != 0) entry.chain += built.size - entry.frame.size;
    entry.frame.size = built.size;
    entry.approximate = built.approximate;
  }
  entry.frame.toolchain = completedBy(built.toolchain, entry.frame.toolchain);
  entry.accepted.erase(kLargeFrame.text.id.str());
  for (const Finding& finding : findings) entry.accepted.try_emplace(finding.rule, 1);
  return entry;
}

bool isTracked(const Coroutine& coroutine, const Policy& policy) {
  const Limits limits = policy.limitsFor(coroutine);
  return !coroutine.isPlain &&
         llvm::any_of(std::array{&kLargeFrame, &kLargeChain, &kManyAllocations},
                      [&](const Rule* rule) { return limits.reports(rule->text.id, coroutine, coroutine.location); });
}

}  // namespace

void inheritBudgets(const Settings& recorded, Settings& given) {
  for (const auto budget : {&Settings::maxFrame, &Settings::maxChain, &Settings::maxAllocations, &Settings::maxStack})
    if (!(given.*budget)) given.*budget = recorded.*budget;
  if (!given.tolerance) given.tolerance = recorded.tolerance;
  if (given.rules.empty()) given.rules = recorded.rules;
}

llvm::Expected<std::vector<std::string>> applyBaseline(const Baseline& baseline, const Report& report,
                                                       const Policy& policy, Coverage covers, Verdicts& verdicts) {
  std::vector<const BaselineEntry*> entries = findEntries(baseline, report, covers, verdicts);
  std::set<const BaselineEntry*> used(entries.begin(), entries.end());
  if (baseline.tracksAll) holdEachUnit(baseline, report, entries);
  used.insert(entries.begin(), entries.end());
  std::set<std::string> warnings;
  const auto stale = [&](const BaselineEntry& entry, const std::string& why) {
    warnings.insert(text("stale baseline entry: {0} in {1} {2}; --update-baseline drops it",
                         quotedName(entry.frame.name), entry.frame.file, why));
  };
  if (baseline.entries.empty() && !baseline.tracksAll) return std::vector<std::string>();
  const AwaitGraph graph(report);
  for (auto [coroutine, node, entry, findings] : llvm::zip(report.coroutines, graph.nodes(), entries, verdicts)) {
    if (!entry) continue;
    const Toolchain before = completedBy(entry->frame.toolchain, coroutine.toolchain);
    if (const Toolchain now = completedBy(coroutine.toolchain, before); before != now) {
      const std::string mismatch = text("the baseline was made with {0}, and this build uses {1}",
                                        fullName(entry->frame.toolchain), fullName(coroutine.toolchain));
      if (!differsOnlyInRelease(before, now))
        return failure("{0}, so their sizes cannot be compared; keep a baseline for each, or pass --update-baseline",
                       mismatch);
      warnings.insert(mismatch + "; a size may differ for that reason alone");
    }
    for (const std::string& rule : applyEntry(*entry, node, policy.limitsFor(coroutine), findings))
      stale(*entry, text("no longer has a finding of {0}", rule));
  }
  if (baseline.tracksAll) {
    ratchet(graph, entries, policy, verdicts);
    const auto count = llvm::count_if(llvm::zip(report.coroutines, entries), [&](const auto& one) {
      return !std::get<1>(one) && isTracked(std::get<0>(one), policy);
    });
    if (count != 0)
      warnings.insert(
          text("the baseline does not track {0} yet; --update-baseline adds what is new", counted(count, "coroutine")));
  }
  // A built file lacks the coroutines that nothing uses.
  if (!anyUnitFailed(report) &&
      llvm::none_of(report.coroutines, [](const Coroutine& c) { return c.basis == Basis::Binary; }))
    for (const BaselineEntry& entry : baseline.entries)
      if (!used.contains(&entry) && covers(entry.unit)) stale(entry, "no longer exists");
  return std::vector(warnings.begin(), warnings.end());
}

Baseline updateBaseline(const Baseline& old, const Report& report, const Policy& policy, Coverage covers,
                        const Verdicts& verdicts) {
  const std::vector<const BaselineEntry*> entries = findEntries(old, report, covers, verdicts);
  const std::set<const BaselineEntry*> replaced(entries.begin(), entries.end());
  Baseline baseline{old.tracksAll, old.budgets};
  for (const BaselineEntry& entry : old.entries)
    if (!replaced.contains(&entry) && !covers(entry.unit)) baseline.entries.push_back(entry);
  const AwaitGraph graph(report);
  for (const auto [coroutine, node, findings, earlier] :
       llvm::zip(report.coroutines, graph.nodes(), verdicts, entries)) {
    if (earlier && !earlier->frame.isBuilt && coroutine.basis == Basis::Binary) {
      baseline.entries.push_back(resized(*earlier, coroutine, findings));
      continue;
    }
    if (findings.empty() && !(old.tracksAll && isTracked(coroutine, policy))) continue;
    const bool tracksChain = old.tracksAll && coroutine.basis != Basis::Binary && !coroutine.isPlain;
    BaselineEntry entry{snapshotOf(coroutine), coroutine.units.empty() ? coroutine.location.file : coroutine.units[0],
                        coroutine.approximate};
    for (const Finding& finding : findings) ++entry.accepted[finding.rule];
    if (tracksChain || entry.accepted.contains(kLargeChain.text.id.str())) entry.chain = coroutine.chain.peakBytes;
    if (entry.accepted.contains(kLargeStack.text.id.str())) entry.stack = coroutine.stack.value_or(0);
    if (tracksChain || entry.accepted.contains(kManyAllocations.text.id.str())) {
      entry.allocations = coroutine.chain.allocations;
      for (const auto [call, count] : llvm::zip_equal(coroutine.calls.sites, node.allocations))
        if (count != 0) entry.calls[call.name] += count;
    }
    baseline.entries.push_back(std::move(entry));
  }
  return baseline;
}

}  // namespace corosize
