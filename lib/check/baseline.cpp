#include "check/baseline.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Triple.h>

#include "check/growth.h"
#include "check/promises.h"
#include "model/spelling.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

/// The entries of one coroutine, as a Lineage gives them.
struct Entries {
  const BaselineEntry* own = nullptr;
  std::vector<const BaselineEntry*> others;
};

/// One for each of the verdicts.
std::vector<Entries> findEntries(const Baseline& baseline, const Report& report, Coverage covers,
                                 const Verdicts& verdicts) {
  std::vector<std::size_t> order;
  const std::size_t coroutines = report.coroutines.size();
  for (std::size_t index = 0; index < verdicts.size(); ++index)
    if (index >= coroutines || report.coroutines[index].listed) order.push_back(index);
  // Of two lambdas that are alike, the entry is for the one that has findings.
  std::ranges::stable_partition(order, [&](std::size_t index) { return !verdicts[index].empty(); });
  std::vector<Snapshot> after;
  std::set<std::pair<std::string, std::string>> present;
  std::set<std::string> built;  // A built file may place them otherwise.
  const auto filename = [](const Snapshot& one) { return llvm::sys::path::filename(one.file).str(); };
  for (const std::size_t index : order) {
    const Snapshot& now = after.emplace_back(index < coroutines ? snapshotOf(report.coroutines[index])
                                                                : snapshotOf(report.functions[index - coroutines]));
    present.emplace(now.file, now.id);
    if (!mentionsLambda(now.name)) present.emplace(now.file, now.name);
    if (now.isBuilt) built.insert(now.isInternal || isLambda(now.name) ? now.id + filename(now) : now.id);
  }

  // An entry of a unit that was left out must not pass for a coroutine that was renamed or moved.
  std::vector<const BaselineEntry*> candidates;
  std::vector<Snapshot> before;
  for (const BaselineEntry& entry : baseline.entries) {
    const Snapshot& was = entry.frame;
    if (!covers(entry.unit()) && !present.contains({was.file, was.name}) && !present.contains({was.file, was.id}) &&
        !built.contains(was.id) && !built.contains(was.id + filename(was)))
      continue;
    candidates.push_back(&entry);
    before.push_back(was);
  }
  std::vector<Entries> found(verdicts.size());
  for (const auto [index, lineage] : llvm::zip(order, findLineages(before, after))) {
    if (lineage.same) found[index].own = candidates[*lineage.same];
    for (const std::size_t other : lineage.others) found[index].others.push_back(candidates[other]);
  }
  return found;
}

/// The entry to hold it to: one against which it has grown, if there is any. A guess that shows no growth is dropped.
const BaselineEntry* strictestOf(const Entries& entries, const AwaitGraph::Node& node, const Limits& limits) {
  const Coroutine& coroutine = *node.coroutine;
  const auto hasGrown = [&](const BaselineEntry* entry) {
    return frameGrew(*entry, coroutine, limits) || newlyUncounted(*entry, node) ||
           (entry->chain != 0 && coroutine.basis != Basis::Binary &&
            (!limits.tolerance.allows(entry->chain, coroutine.chain.peakBytes) ||
             coroutine.chain.allocations > entry->allocations));
  };
  if (const auto other = llvm::find_if(entries.others, hasGrown); other != entries.others.end()) return *other;
  return !entries.own && !entries.others.empty() && entries.others.front()->frame.id == idOf(coroutine)
             ? entries.others.front()
             : entries.own;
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
    if (limits.reports(finding.rule, finding.location)) kept.push_back(std::move(finding));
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

/// The first plain function that the chain runs and that may start a coroutine, or null.
const Reason* unseenIn(const Chain& chain) {
  const auto found = llvm::find_if(chain.unknown, [](const Reason& gap) {
    return gap.code() == Code::MayStartUnseen || gap.code() == Code::CallsPointer;
  });
  return found == chain.unknown.end() ? nullptr : &*found;
}

bool isTracked(const Coroutine& coroutine, const Policy& policy) {
  const Limits limits = policy.limitsFor(coroutine);
  return llvm::any_of(std::array{&kLargeFrame, &kLargeChain, &kManyAllocations},
                      [&](const Rule* rule) { return limits.reports(rule->text.id); });
}

bool areComparable(const Toolchain& accepted, const Toolchain& built) {
  const Toolchain before = completedBy(accepted, built);
  const Toolchain now = completedBy(built, before);
  return before == now || differsOnlyInRelease(before, now);
}

llvm::Error compareBuilds(const Toolchain& accepted, const Toolchain& built, std::set<std::string>& warnings) {
  const std::string mismatch =
      text("the baseline was made with {0}, and this build uses {1}", fullName(accepted), fullName(built));
  if (!areComparable(accepted, built))
    return failure("{0}, so their sizes cannot be compared; keep a baseline for each, or pass --update-baseline",
                   mismatch);
  if (const Toolchain before = completedBy(accepted, built); before != completedBy(built, before))
    warnings.insert(mismatch + "; a size may differ for that reason alone");
  return llvm::Error::success();
}

/// A unit may be of another build although none of its coroutines is found among the entries.
llvm::Error compareBuildsOfUnits(const Baseline& baseline, const Report& report, std::set<std::string>& warnings) {
  std::map<std::string, std::set<Toolchain>> built;
  for (const Coroutine& coroutine : report.coroutines)
    for (const std::string& unit : coroutine.units) built[unit].insert(coroutine.toolchain);
  std::map<std::string, std::set<Toolchain>> accepted;
  for (const BaselineEntry& entry : baseline.entries)
    if (built.contains(entry.unit())) accepted[entry.unit()].insert(entry.frame.toolchain);
  for (const auto& [unit, toolchains] : accepted) {
    const std::set<Toolchain>& now = built.at(unit);
    if (llvm::none_of(toolchains,
                      [&](const Toolchain& was) { return llvm::any_of(now, std::bind_front(areComparable, was)); }))
      return compareBuilds(*toolchains.begin(), *now.begin(), warnings);
  }
  return llvm::Error::success();
}

}  // namespace

void inheritBudgets(const Settings& recorded, Settings& given) {
  for (const auto budget : {&Settings::maxFrame, &Settings::maxChain, &Settings::maxAllocations, &Settings::maxStack})
    if (!(given.*budget)) given.*budget = recorded.*budget;
  if (!given.tolerance) given.tolerance = recorded.tolerance;
  if (given.rules.empty()) given.rules = recorded.rules;
}

llvm::Expected<std::vector<std::string>> applyBaseline(const Baseline& baseline, const Report& report,
                                                       const Policy& policy, Coverage covers, Wording word,
                                                       Verdicts& verdicts, std::map<const Coroutine*, Bytes>* sizes) {
  const std::vector<Entries> found = findEntries(baseline, report, covers, verdicts);
  std::vector<const BaselineEntry*> entries;
  std::set<const BaselineEntry*> used;
  for (const Entries& its : found) used.insert(entries.emplace_back(its.own));
  for (const auto [coroutine, its] : llvm::zip(report.coroutines, found))
    for (const BaselineEntry* other : its.others)
      if (other->frame.id == idOf(coroutine)) used.insert(other);
  std::set<std::string> warnings;
  const auto stale = [&](const BaselineEntry& entry, const std::string& why) {
    warnings.insert(text("stale baseline entry: {0} in {1} {2}; --update-baseline drops it",
                         quotedName(entry.frame.name), entry.frame.file, why));
  };
  if (baseline.entries.empty() && !baseline.tracksAll) return std::vector<std::string>();
  if (llvm::Error error = compareBuildsOfUnits(baseline, report, warnings)) return error;
  const AwaitGraph graph(report);
  for (auto [coroutine, node, entry, findings] : llvm::zip(report.coroutines, graph.nodes(), entries, verdicts)) {
    if (!entry) continue;
    if (sizes) (*sizes)[&coroutine] = entry->frame.size;
    if (llvm::Error error = compareBuilds(entry->frame.toolchain, coroutine.toolchain, warnings)) return error;
    for (const std::string& rule : applyEntry(*entry, node, policy.limitsFor(coroutine), findings))
      stale(*entry, text("no longer has a finding of {0}", rule));
  }
  for (auto [entry, findings] : llvm::drop_begin(llvm::zip(entries, verdicts), report.coroutines.size()))
    for (const auto& [rule, count] : entry ? entry->accepted : std::map<std::string, Bytes>()) {
      Bytes left = count;
      std::erase_if(findings, [&](const Finding& finding) {
        const bool isAccepted = finding.rule == rule && left > 0;
        left -= isAccepted ? 1 : 0;
        return isAccepted;
      });
      if (left > 0) stale(*entry, text("no longer has a finding of {0}", rule));
    }
  if (baseline.tracksAll) {
    // Past the coroutines, the nodes and the entries are those of different plain functions.
    const std::size_t frames = report.coroutines.size();
    for (auto [node, its, entry] : llvm::zip(graph.nodes(), llvm::ArrayRef(found).take_front(frames), entries))
      entry = strictestOf(its, node, policy.limitsFor(*node.coroutine));
    ratchet(graph, llvm::ArrayRef(entries).take_front(frames), policy, word, verdicts);
    for (const auto [coroutine, entry] : llvm::zip(report.coroutines, entries))
      if (const Reason* unseen = unseenIn(coroutine.chain); unseen && entry && entry->chain != 0 &&
                                                            !entry->frame.digest.empty() && !entry->isAtLeast &&
                                                            entry->uncounted.empty())
        warnings.insert(text("the chain of {0} has become a lower bound, so growth may go unseen: {1}",
                             quotedName(coroutine.name), word(*unseen)));
    for (auto [entry, findings] : llvm::zip_equal(entries, verdicts))
      for (Finding& finding : findings)
        if (entry && !used.contains(entry))
          finding.notes.push_back({{},
                                   text("this coroutine is compared with {0} in {1}, which is gone; if it is really "
                                        "new, pass --update-baseline",
                                        quotedName(entry->frame.name), entry->frame.file)});
    std::vector<std::string> untracked;
    for (const auto [coroutine, entry] : llvm::zip(report.coroutines, entries))
      if (!entry && isTracked(coroutine, policy)) untracked.push_back(coroutine.name);
    if (!untracked.empty())
      warnings.insert(
          text("the baseline does not track {0} yet; --update-baseline adds new coroutines", someOf(untracked)));
  }
  blamePromises(baseline.members, report, entries, verdicts);
  // A built file lacks the coroutines that nothing uses.
  if (!anyUnitFailed(report) &&
      llvm::none_of(report.coroutines, [](const Coroutine& c) { return c.basis == Basis::Binary; }))
    for (const BaselineEntry& entry : baseline.entries)
      if (!used.contains(&entry) && covers(entry.unit())) stale(entry, "no longer exists");
  return std::vector(warnings.begin(), warnings.end());
}

Baseline updateBaseline(const Baseline& old, const Report& report, const Policy& policy, Coverage covers,
                        const Verdicts& verdicts) {
  std::vector<const BaselineEntry*> entries;
  for (const Entries& its : findEntries(old, report, covers, verdicts)) entries.push_back(its.own);
  const std::set<const BaselineEntry*> replaced(entries.begin(), entries.end());
  Baseline baseline{.tracksAll = old.tracksAll, .budgets = old.budgets, .units = old.units};
  for (const BaselineEntry& entry : old.entries)
    if (!replaced.contains(&entry) && !covers(entry.unit())) baseline.entries.push_back(entry);
  const bool isWhole = baseline.entries.empty() &&
                       llvm::none_of(report.coroutines, [](const Coroutine& c) { return c.basis == Basis::Binary; });
  std::map<std::pair<std::string, std::string>, unsigned> layouts;
  for (const Coroutine& coroutine : report.coroutines) ++layouts[{coroutine.location.file, coroutine.symbol}];
  const AwaitGraph graph(report);
  for (const auto [coroutine, node, findings, earlier] :
       llvm::zip(report.coroutines, graph.nodes(), verdicts, entries)) {
    if (earlier && !earlier->frame.isBuilt && coroutine.basis == Basis::Binary) {
      baseline.entries.push_back(resized(*earlier, coroutine, findings));
      continue;
    }
    if (findings.empty() && !(old.tracksAll && isTracked(coroutine, policy))) continue;
    const bool tracksChain = old.tracksAll && coroutine.basis != Basis::Binary;
    BaselineEntry entry{snapshotOf(coroutine), coroutine.approximate};
    if (coroutine.units.empty() || layouts[{coroutine.location.file, coroutine.symbol}] == 1)
      entry.frame.units.resize(1, coroutine.location.file);
    for (const Member& part : partsOfPromise(coroutine, report))
      baseline.members[part.path] = std::max(baseline.members[part.path], part.size);
    for (const Finding& finding : findings) ++entry.accepted[finding.rule];
    if (tracksChain || entry.accepted.contains(kLargeChain.text.id.str())) entry.chain = coroutine.chain.peakBytes;
    if (tracksChain) entry.uncounted = uncountedOf(node);
    entry.isAtLeast = tracksChain && unseenIn(coroutine.chain);
    if (entry.accepted.contains(kLargeStack.text.id.str())) entry.stack = coroutine.stack.value_or(0);
    if (tracksChain || entry.accepted.contains(kManyAllocations.text.id.str())) {
      entry.allocations = coroutine.chain.allocations;
      for (const auto [call, count] : llvm::zip_equal(coroutine.calls.sites, node.allocations))
        if (count != 0) entry.calls[call.name] += count;
    }
    baseline.entries.push_back(std::move(entry));
  }
  for (const auto [function, findings] :
       llvm::zip(report.functions, llvm::drop_begin(verdicts, report.coroutines.size()))) {
    if (findings.empty()) continue;
    BaselineEntry& entry = baseline.entries.emplace_back(snapshotOf(function));
    entry.frame.units.resize(1, function.location.file);
    for (const Finding& finding : findings) ++entry.accepted[finding.rule];
  }
  if (!isWhole) baseline.members.insert(old.members.begin(), old.members.end());
  return baseline;
}

}  // namespace corosize
