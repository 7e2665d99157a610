#include "check/baseline.h"

#include <llvm/ADT/STLExtras.h>

#include "model/spelling.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxChangeNotes = 4;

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
  for (const std::size_t index : order) after.push_back(snapshotOf(report.coroutines[index]));

  // An entry of a unit that was left out must not pass for a coroutine that was renamed or moved.
  std::vector<const BaselineEntry*> candidates;
  std::vector<Snapshot> before;
  for (const BaselineEntry& entry : baseline) {
    if (!covers(entry.unit) && !present.contains({entry.frame.file, entry.frame.name})) continue;
    candidates.push_back(&entry);
    before.push_back(entry.frame);
  }
  std::vector<const BaselineEntry*> entries(report.coroutines.size());
  for (const auto [index, found] : llvm::zip(order, findPredecessors(before, after)))
    if (found) entries[index] = candidates[*found];
  return entries;
}

/// "clang 22.1.8" and "clang 22.1.9" are one release series.
bool differsOnlyInRelease(const Toolchain& a, const Toolchain& b) {
  const auto series = [](const Toolchain& t) { return llvm::StringRef(t.compiler).split('.').first; };
  return series(a) == series(b) && a.target == b.target && a.optimization == b.optimization;
}

std::string fullName(const Toolchain& toolchain) {
  return text("{0} {1} {2}", toolchain.compiler, toolchain.optimization, toolchain.target);
}

/// Moves the finding to the object that grew most: a pull request shows only findings on the lines that it changes.
void describeGrowth(const BaselineEntry& entry, const Coroutine& coroutine, Finding& finding) {
  const std::vector<ObjectChange> changes = objectChanges(entry.frame, coroutine);
  const std::string growth =
      text("the frame of {0} grew from {1}{2} B to {3}", quotedName(coroutine.name), entry.approximate ? "about " : "",
           entry.frame.size, describeSize(coroutine.size, coroutine));
  if (changes.empty() || changes[0].after < changes[0].before) {
    finding.message = growth + ", though no object in it did: fewer of them share a slot, or there is more padding";
    return;
  }
  finding.location = changes[0].location;
  finding.message = describe(changes[0]) + ", and " + growth;
  finding.notes = {{coroutine.location, "in this coroutine"}};
  if (const std::optional<Member>& member = changes[0].member)
    finding.notes.push_back({member->location, text("its largest member is `{0}`, {1} B", member->path, member->size)});
  for (const ObjectChange& change : llvm::ArrayRef(changes).drop_front().take_front(kMaxChangeNotes))
    finding.notes.push_back({change.location, describe(change)});
}

/// Moves the finding to the first call that adds more than the calls of its callee did.
void describeNewCall(const BaselineEntry& entry, const AwaitGraph::Node& node, Finding& finding) {
  finding.message += text(" and the {0} of the baseline", entry.allocations);
  std::map<std::string, std::uint64_t> left = entry.calls;
  for (const auto [call, count] : llvm::zip_equal(node.calls->sites, node.allocations)) {
    if (count > left[call.name]) {
      finding.location = call.location;
      finding.message =
          text("the call of {0} adds {1}, so ", quotedName(call.name), counted(count - left[call.name], "allocation")) +
          finding.message;
      return;
    }
    left[call.name] -= count;
  }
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
    if (known && finding.rule == kLargeFrame.text.id && !limits.tolerance.allows(entry.frame.size, coroutine.size))
      describeGrowth(entry, coroutine, finding);
    else if (known && finding.rule == kLargeChain.text.id &&
             !limits.tolerance.allows(entry.chain, coroutine.chain.peakBytes))
      finding.message += text(" and the {0} B of the baseline", entry.chain);
    else if (known && finding.rule == kLargeStack.text.id &&
             !limits.tolerance.allows(entry.stack, coroutine.stack.value_or(0)))
      finding.message += text(" and the {0} B of the baseline", entry.stack);
    else if (known && finding.rule == kManyAllocations.text.id && coroutine.chain.allocations > entry.allocations)
      describeNewCall(entry, node, finding);
    else if (known)
      continue;
    if (limits.reports(finding.rule, coroutine, finding.location)) kept.push_back(std::move(finding));
  }
  findings = std::move(kept);
  std::vector<std::string> spare;
  for (const auto& [rule, count] : left)
    if (count > 0) spare.push_back(rule);
  return spare;
}

}  // namespace

llvm::Expected<std::vector<std::string>> applyBaseline(const Baseline& baseline, const Report& report,
                                                       const Policy& policy, Coverage covers, Verdicts& verdicts) {
  const std::vector<const BaselineEntry*> entries = findEntries(baseline, report, covers, verdicts);
  std::set<std::string> warnings;
  const auto stale = [&](const BaselineEntry& entry, const std::string& why) {
    warnings.insert(text("stale baseline entry: {0} in {1} {2}; --update-baseline drops it",
                         quotedName(entry.frame.name), entry.frame.file, why));
  };
  if (baseline.empty()) return std::vector<std::string>();
  const AwaitGraph graph(report);
  for (auto [coroutine, node, entry, findings] : llvm::zip(report.coroutines, graph.nodes(), entries, verdicts)) {
    if (!entry) continue;
    if (entry->frame.toolchain != coroutine.toolchain) {
      const std::string mismatch = text("the baseline was made with {0}, and this build uses {1}",
                                        fullName(entry->frame.toolchain), fullName(coroutine.toolchain));
      if (!differsOnlyInRelease(entry->frame.toolchain, coroutine.toolchain))
        return failure("{0}, so their sizes cannot be compared; keep a baseline for each, or pass --update-baseline",
                       mismatch);
      warnings.insert(mismatch + "; a size may differ for that reason alone");
    }
    for (const std::string& rule : applyEntry(*entry, node, policy.limitsFor(coroutine), findings))
      stale(*entry, text("no longer has a finding of {0}", rule));
  }
  const std::set<const BaselineEntry*> used(entries.begin(), entries.end());
  if (!anyUnitFailed(report))
    for (const BaselineEntry& entry : baseline)
      if (!used.contains(&entry) && covers(entry.unit)) stale(entry, "no longer exists");
  return std::vector(warnings.begin(), warnings.end());
}

Baseline updateBaseline(const Baseline& old, const Report& report, Coverage covers, const Verdicts& verdicts) {
  const std::vector<const BaselineEntry*> entries = findEntries(old, report, covers, verdicts);
  const std::set<const BaselineEntry*> replaced(entries.begin(), entries.end());
  Baseline baseline;
  for (const BaselineEntry& entry : old)
    if (!replaced.contains(&entry) && !covers(entry.unit)) baseline.push_back(entry);
  const AwaitGraph graph(report);
  for (const auto [coroutine, node, findings] : llvm::zip(report.coroutines, graph.nodes(), verdicts)) {
    if (findings.empty()) continue;
    BaselineEntry entry{snapshotOf(coroutine), coroutine.units.empty() ? coroutine.location.file : coroutine.units[0],
                        coroutine.approximate};
    for (const Finding& finding : findings) ++entry.accepted[finding.rule];
    if (entry.accepted.contains(kLargeChain.text.id.str())) entry.chain = coroutine.chain.peakBytes;
    if (entry.accepted.contains(kLargeStack.text.id.str())) entry.stack = coroutine.stack.value_or(0);
    if (entry.accepted.contains(kManyAllocations.text.id.str())) {
      entry.allocations = coroutine.chain.allocations;
      for (const auto [call, count] : llvm::zip_equal(coroutine.calls.sites, node.allocations))
        if (count != 0) entry.calls[call.name] += count;
    }
    baseline.push_back(std::move(entry));
  }
  return baseline;
}

}  // namespace corosize
