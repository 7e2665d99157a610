#include "check/growth.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "chain/bound.h"
#include "chain/peak.h"
#include "support/error.h"
#include "support/inputs.h"
#include "support/names.h"

namespace corosize {
namespace {

using Node = AwaitGraph::Node;

constexpr std::size_t kMaxChangeNotes = 4;

std::uint64_t excess(std::uint64_t before, std::uint64_t after) { return after - std::min(before, after); }

std::string hashOf(const Reason& gap) {
  std::string words;
  for (const Clause& clause : gap.clauses)
    words += spell(clause.code).str() + llvm::join(clause.facts, " ") + clause.saved;
  return hashContents(words).substr(0, 6);
}

class Ratchet {
 public:
  Ratchet(llvm::ArrayRef<const BaselineEntry*> entries, const Policy& policy, Wording word)
      : entries_(entries), policy_(policy), word_(word) {}

  void judge(const Node& node, std::vector<Finding>& findings) const {
    const Coroutine& coroutine = *node.coroutine;
    const BaselineEntry& entry = *entries_[node.index];
    const Limits limits = policy_.limitsFor(coroutine);
    const auto add = [&](const Rule& rule, Finding finding) {
      finding.rule = rule.text.id;
      const auto same = llvm::find_if(findings, [&](const Finding& other) { return other.rule == finding.rule; });
      // A frame that has just passed its budget is best explained by what grew.
      if (same != findings.end() && !entry.accepted.contains(finding.rule) && &rule == &kLargeFrame) {
        finding.notes.push_back({{}, same->message});
        *same = std::move(finding);
      } else if (same == findings.end() && limits.reports(finding.rule, finding.location)) {
        findings.push_back(std::move(finding));
      }
    };
    if (frameGrew(entry, coroutine, limits)) {
      Finding finding = findingFor(coroutine, "");
      blameObject(entry, coroutine, finding);
      add(kLargeFrame, std::move(finding));
    }
    const bool isReported = llvm::any_of(findings, [](const Finding& f) { return f.rule == kLargeFrame.text.id; });
    if (peakGrowth(node) > (isReported ? excess(entry.frame.size, coroutine.size) : 0) + calleesGrowth(node))
      add(kLargeChain, blamePeak(entry, node));
    if (const std::optional<Reason> gap = newGap(node); gap && !hasCalleeWithNewGap(node)) {
      Finding finding = findingFor(
          coroutine, text("the chain of {0} has new frames that cannot be counted, so it may have grown: {1}",
                          quotedName(coroutine.name), word_(*gap)));
      finding.lacksUnit = gap->code() == Code::NotDefined;
      add(kLargeChain, std::move(finding));
    }
    if (const std::uint64_t growth = allocationGrowth(node); growth != 0 && !allocationsAreCallees(entry, node)) {
      Finding finding =
          findingFor(coroutine, text("one call of {0} allocates {1}, up from {2}", quotedName(coroutine.name),
                                     counted(coroutine.chain.allocations, "frame"), entry.allocations));
      blameAllocation(entry, node, finding);
      add(kManyAllocations, std::move(finding));
    }
  }

 private:
  /// Null unless the baseline has the node's chain, and the rule is on for it.
  const BaselineEntry* entryOf(const Node& node, const Rule& rule) const {
    const BaselineEntry* entry = node.coroutine ? entries_[(node.original ? *node.original : node).index] : nullptr;
    return entry && entry->chain != 0 && node.coroutine->basis != Basis::Binary &&
                   policy_.limitsFor(*node.coroutine).reports(rule.text.id)
               ? entry
               : nullptr;
  }

  Bytes peakGrowth(const Node& node) const {
    const BaselineEntry* entry = entryOf(node, kLargeChain);
    if (!entry) return 0;
    const Bytes before = entry->chain + (roundedLike(*node.coroutine, entry->frame.size) - entry->frame.size);
    const Bytes after = node.coroutine->chain.peakBytes;
    return policy_.limitsFor(*node.coroutine).tolerance.allows(before, after) ? 0 : after - before;
  }

  std::uint64_t allocationGrowth(const Node& node) const {
    const BaselineEntry* entry = entryOf(node, kManyAllocations);
    return entry ? excess(entry->allocations, node.coroutine->chain.allocations) : 0;
  }

  std::optional<Reason> newGap(const Node& node) const {
    const BaselineEntry* entry = entryOf(node, kLargeChain);
    return entry ? newlyUncounted(*entry, node) : std::nullopt;
  }

  /// One further down, so that not all of a recursion can leave the finding to each other.
  bool hasCalleeWithNewGap(const Node& node) const {
    for (unsigned site = 0; site < node.callees.size(); ++site)
      if (const Node* callee = calleeAt(node, site); callee && node.calls->sites[site].kind != CallKind::Detached &&
                                                     callee->chain.peakBytes < node.chain.peakBytes && newGap(*callee))
        return true;
    return false;
  }

  static const Node* calleeAt(const Node& node, unsigned site) {
    return skipForwarders(node.calls->sites[site], costliest(node.callees[site])).callee;
  }

  /// What the callees that are alive at its peak are reported for.
  Bytes calleesGrowth(const Node& node) const {
    Bytes growth = 0;
    for (const unsigned site : node.worst)
      if (const Node* callee = calleeAt(node, site); callee && callee->chain.peakBytes < node.chain.peakBytes)
        growth += peakGrowth(*callee);
    return growth;
  }

  /// Whether the calls that it had add no more than they did, but for what their callees are reported for.
  bool allocationsAreCallees(const BaselineEntry& entry, const Node& node) const {
    std::uint64_t explained = 0;
    for (const auto [site, count] : llvm::enumerate(node.allocations))
      if (const Node* callee = calleeAt(node, site); callee && count != 0 &&
                                                     callee->chain.allocations < node.chain.allocations &&
                                                     entry.calls.contains(node.calls->sites[site].name))
        explained += allocationGrowth(*callee);
    return explained >= allocationGrowth(node);
  }

  /// At a new call among those alive at the peak, or else at the heaviest.
  static Finding blamePeak(const BaselineEntry& entry, const Node& node) {
    const Coroutine& coroutine = *node.coroutine;
    Finding finding = findingFor(
        coroutine, text("the frames under one call of {0} grew from {1} B to {2}", quotedName(coroutine.name),
                        entry.chain, describeSize(coroutine.chain.peakBytes, coroutine, coroutine.chain.approximate)));
    std::optional<std::pair<bool, Bytes>> most;
    for (const auto [site, share] : llvm::zip(node.worst, node.shares)) {
      const Call& call = node.calls->sites[site];
      const std::pair rank(!entry.calls.contains(call.name), share);
      if (share == 0 || rank <= most) continue;
      most = rank;
      finding.location = call.location;
      finding.notes = {{call.location, text("the {0}call of {1} takes {2} B of that", rank.first ? "new " : "",
                                            quotedName(call.name), share)}};
    }
    return finding;
  }

  llvm::ArrayRef<const BaselineEntry*> entries_;
  const Policy& policy_;
  Wording word_;
};

}  // namespace

void blameObject(const BaselineEntry& entry, const Coroutine& coroutine, Finding& finding) {
  const std::vector<ObjectChange> changes = objectChanges(entry.frame, coroutine);
  const std::string growth =
      text("the frame of {0} grew from {1}{2} B to {3}", quotedName(coroutine.name), entry.approximate ? "about " : "",
           entry.frame.size, describeSize(coroutine.size, coroutine));
  if (llvm::none_of(coroutine.slots, [](const Slot& slot) { return slot.occupants.front().cause == Cause::Header; })) {
    finding.message = growth;  // Only its size is known.
    return;
  }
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

// It is the first call that adds more than the calls of its callee did.
void blameAllocation(const BaselineEntry& entry, const AwaitGraph::Node& node, Finding& finding) {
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

bool frameGrew(const BaselineEntry& entry, const Coroutine& coroutine, const Limits& limits) {
  return !limits.tolerance.allows(roundedLike(coroutine, entry.frame.size), coroutine.size);
}

std::vector<std::string> uncountedOf(const AwaitGraph::Node& node) {
  std::vector<std::string> hashes;
  for (const Reason& gap : uncountedIn(node)) hashes.push_back(hashOf(gap));
  return hashes;
}

// Names change, so only the number decides. An entry with no digest is from before these were recorded.
std::optional<Reason> newlyUncounted(const BaselineEntry& entry, const AwaitGraph::Node& node) {
  if (entry.chain == 0 || entry.frame.digest.empty() || node.coroutine->basis == Basis::Binary) return std::nullopt;
  const std::set<Reason> gaps = uncountedIn(node);
  if (gaps.size() <= entry.uncounted.size()) return std::nullopt;
  const auto added =
      llvm::find_if(gaps, [&](const Reason& gap) { return !llvm::is_contained(entry.uncounted, hashOf(gap)); });
  return added == gaps.end() ? *gaps.begin() : *added;
}

void ratchet(const AwaitGraph& graph, llvm::ArrayRef<const BaselineEntry*> entries, const Policy& policy, Wording word,
             Verdicts& verdicts) {
  const Ratchet ratchet(entries, policy, word);
  for (auto [node, entry, findings] : llvm::zip(graph.nodes(), entries, verdicts))
    if (entry) ratchet.judge(node, findings);
}

}  // namespace corosize
