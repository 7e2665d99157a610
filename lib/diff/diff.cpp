#include "diff/diff.h"

#include <llvm/ADT/STLExtras.h>

namespace corosize {
namespace {

struct Listed {
  std::vector<const Coroutine*> coroutines;
  std::vector<Snapshot> snapshots;
};

Listed listedIn(const Report& report, Diff::Side& side) {
  Listed listed;
  for (const Coroutine& coroutine : report.coroutines) {
    if (!coroutine.listed) continue;
    listed.coroutines.push_back(&coroutine);
    side.toolchains.insert(coroutine.toolchain);
    ++side.frames;
    side.bytes += coroutine.size;
    side.approximate = side.approximate || coroutine.approximate;
  }
  // Lambdas that are alike in all else then pair up in source order.
  llvm::stable_sort(listed.coroutines, [](auto* a, auto* b) { return a->location < b->location; });
  for (const Coroutine* coroutine : listed.coroutines) listed.snapshots.push_back(snapshotOf(*coroutine));
  return listed;
}

Bytes magnitude(const Change& change) {
  const auto figure = [&](const Coroutine* c) -> Bytes {
    return !c ? 0 : change.kind == ChangeKind::Chain ? c->chain.peakBytes : c->size;
  };
  return std::max(figure(change.before), figure(change.after)) - std::min(figure(change.before), figure(change.after));
}

}  // namespace

Diff diff(const Report& before, const Report& after) {
  Diff result;
  const Listed old = listedIn(before, result.before);
  const Listed current = listedIn(after, result.after);
  std::vector<bool> survives(old.coroutines.size());
  const auto isSmaller = [](const Coroutine& was, const Coroutine& now) {
    return roundedLike(now, was.size) < roundedLike(was, now.size);
  };
  for (const auto [now, lineage] : llvm::zip(current.coroutines, findLineages(old.snapshots, current.snapshots))) {
    const Coroutine* other = lineage.others.empty() ? nullptr : old.coroutines[lineage.others.front()];
    if (other && !isSmaller(*other, *now)) other = nullptr;
    if (!lineage.same) {
      result.changes.push_back({ChangeKind::Appeared, nullptr, now, objectChanges({}, *now), other});
      continue;
    }
    const std::optional<std::size_t> index = other ? lineage.others.front() : lineage.same;
    survives[*lineage.same] = survives[*index] = true;
    const Coroutine* was = old.coroutines[*index];
    const bool haveChains = was->basis != Basis::Binary && now->basis != Basis::Binary;
    if (roundedLike(*now, was->size) != roundedLike(*was, now->size))
      result.changes.push_back({now->size > was->size ? ChangeKind::Grew : ChangeKind::Shrank, was, now,
                                objectChanges(old.snapshots[*index], *now)});
    else if (haveChains && (was->chain.peakBytes - was->size != now->chain.peakBytes - now->size ||
                            was->chain.allocations != now->chain.allocations))
      result.changes.push_back({ChangeKind::Chain, was, now});
    else
      ++result.unchanged;
  }
  for (const auto [was, survived] : llvm::zip(old.coroutines, std::as_const(survives)))
    if (!survived) result.changes.push_back({ChangeKind::Vanished, was});
  llvm::stable_sort(result.changes, [](const Change& a, const Change& b) {
    return std::pair(a.kind, magnitude(b)) < std::pair(b.kind, magnitude(a));
  });
  return result;
}

bool chainGrew(const Change& change) {
  if (!change.before || !change.after || change.before->basis == Basis::Binary || change.after->basis == Basis::Binary)
    return false;
  const Chain& before = change.before->chain;
  return change.after->chain.peakBytes > before.peakBytes || change.after->chain.allocations > before.allocations;
}

const Call* newCall(const Change& change) {
  if (!chainGrew(change)) return nullptr;
  std::map<std::string, int> left;
  for (const Call& call : change.before->calls.sites) left[call.name] += call.kind == CallKind::Allocated;
  for (const Call& call : change.after->calls.sites)
    if (call.kind == CallKind::Allocated && !call.reason.empty() && --left[call.name] < 0) return &call;
  return nullptr;
}

}  // namespace corosize
