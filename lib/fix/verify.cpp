#include "fix/verify.h"

#include <llvm/ADT/STLExtras.h>

#include "fix/advice.h"
#include "fix/compare.h"
#include "fix/format.h"
#include "fix/stack_change.h"
#include "support/error.h"
#include "support/inputs.h"
#include "support/names.h"

namespace corosize {
namespace {

struct Attempt {
  Campaign* campaign;
  Fix fix;
};

bool containsFrameOf(const Campaign& parent, const Campaign& child) {
  return llvm::any_of(parent.frames(), [&](const Coroutine* frame) {
    return llvm::any_of(frame->calls.sites, [](const Call& call) { return call.kind == CallKind::Elided; }) &&
           llvm::any_of(child.frames(), [&](const Coroutine* c) {
             return llvm::any_of(c->units, [&](const std::string& u) { return llvm::is_contained(frame->units, u); });
           });
  });
}

/// Whether one's edits could change what is measured for the other: one lies in the other's text or frame.
bool interfere(const Campaign& a, const Campaign& b) {
  const Coroutine& first = *a.frames().front();
  const Coroutine& second = *b.frames().front();
  const auto encloses = [](const Coroutine& outer, const Coroutine& inner) {
    return outer.location.file == inner.location.file && outer.location.line <= inner.location.line &&
           inner.location.line <= outer.endLine;
  };
  return encloses(first, second) || encloses(second, first) || containsFrameOf(a, b) || containsFrameOf(b, a);
}

using Group = std::vector<Attempt>;

llvm::Expected<Order> orderFor(const Group& attempts, const Workbench& bench) {
  std::vector<Edit> edits;
  std::set<std::string> units;
  for (const Attempt& attempt : attempts) {
    llvm::append_range(edits, attempt.fix.edits);
    for (const Coroutine* frame : attempt.campaign->frames()) units.insert(frame->units.begin(), frame->units.end());
  }
  normalize(edits);
  auto files = bench.with(edits);
  if (!files) return files.takeError();
  return Order(units, {*files, {}, edits});
}

/// Tells each campaign how its attempt went. Those in a unit that fails to compile go to `halves`, until one is to
/// blame.
void judge(const Group& attempts, llvm::ArrayRef<Edit> edits, const Report& after, std::vector<Group>& halves) {
  std::map<std::string, std::vector<Attempt>> suspects;  // By the first of their units.
  for (const Attempt& attempt : attempts) {
    const auto& frames = attempt.campaign->frames();
    const bool broke = llvm::any_of(after.skipped, [&](const Skipped& skipped) {
      return skipped.kind == SkippedKind::Unit && llvm::any_of(frames, [&](const Coroutine* frame) {
               return llvm::is_contained(frame->units, skipped.name);
             });
    });
    const std::vector<const Coroutine*> successors =
        broke ? std::vector<const Coroutine*>() : successorsOf(frames, edits, after);
    if (attempt.campaign->finished()) continue;
    if (const auto change = successors.empty() ? std::nullopt : changeOfMeaning(frames, successors, attempt.fix))
      attempt.campaign->failed(*change);
    else if (!successors.empty())
      attempt.campaign->measured(successors, edits);
    else if (attempts.size() == 1)
      attempt.campaign->failed({{}, Code::DoesNotCompile});
    else
      suspects[frames.front()->units.front()].push_back(attempt);
  }
  for (const auto& [unit, its] : suspects) {
    const llvm::ArrayRef<Attempt> all = its;
    for (const llvm::ArrayRef<Attempt> half : {all.take_front(all.size() / 2), all.drop_front(all.size() / 2)})
      if (!half.empty()) halves.push_back(half.vec());
  }
}

/// The attempts of a group are compiled together, and the groups side by side.
llvm::Error tryAll(std::vector<Group> groups, const Workbench& bench) {
  while (!groups.empty()) {
    std::vector<Order> orders;
    for (const Group& group : groups) {
      auto order = orderFor(group, bench);
      if (!order) return order.takeError();
      orders.push_back(std::move(*order));
    }
    auto reports = bench.measure(orders, Purpose::Trial);
    if (!reports) return reports.takeError();
    std::vector<Group> halves;
    for (const auto [group, order, after] : llvm::zip(groups, orders, *reports))
      judge(group, order.change.edits, after, halves);
    groups = std::move(halves);
  }
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<Fix> formattedTrial(const Campaign& campaign, const Workbench& bench) {
  Fix fix = campaign.trial();
  const std::string file = fix.edits.front().begin.file;
  auto code = bench.contentsOf(file);
  if (!code) return code.takeError();
  if (!campaign.isFor(hashContents(*code)))
    return failure("{0} has changed since it was analysed; run corosize again", file);
  fix.edits = formatEdits(bench.pathOf(file), *code, std::move(fix.edits));
  return fix;
}

llvm::Error runCampaigns(std::vector<Campaign>& campaigns, const Workbench& bench) {
  while (true) {
    // What has worked goes along, so that the last trial is the whole change, which then needs no compile of its own.
    std::vector<Group> groups;
    std::set<std::string> units;
    for (const bool finished : {false, true})
      for (Campaign& campaign : campaigns) {
        const std::vector<std::string>& own = campaign.frames().front()->units;
        if (campaign.finished() != finished || (finished && (campaign.sizes().empty() || !units.contains(own.front()))))
          continue;
        auto fix = formattedTrial(campaign, bench);
        if (!fix) return fix.takeError();
        const auto clashes = [&](const Attempt& other) {
          return interfere(campaign, *other.campaign) || conflict(fix->edits, other.fix.edits);
        };
        const auto group = llvm::find_if(groups, [&](const Group& others) { return llvm::none_of(others, clashes); });
        if (finished && group != groups.begin()) continue;
        (group == groups.end() ? groups.emplace_back() : *group).push_back({&campaign, std::move(*fix)});
        units.insert(own.begin(), own.end());
      }
    if (groups.empty()) return llvm::Error::success();
    std::size_t open = 0;
    for (const Campaign& campaign : campaigns) open += campaign.open();
    bench.run.expect(text("{0} left to try", counted(open, "edit")), 1);
    if (llvm::Error error = tryAll(std::move(groups), bench)) return error;
  }
}

llvm::Error offerFixes(Report& report, llvm::function_ref<bool(const Coroutine&)> wanted, Workbench bench) {
  std::vector<Campaign> campaigns;
  for (const std::vector<const Coroutine*>& frames : bench.focusOn(report, wanted)) {
    campaigns.emplace_back(frames, Safety::Safe, bench);
    for (const Safety kind : {Safety::Unsafe, Safety::Heap})
      if (llvm::any_of(bench.proposalsOf(*frames.front()),
                       [&](const Proposal& p) { return !p.isSmall && isAllowed(p, kind); }))
        campaigns.emplace_back(frames, std::vector{Safety::Safe, kind}, bench);
    const auto splits = [](const Proposal& p) { return isAllowed(p, Safety::Split) || lacksOnlyEntries(p); };
    if (Campaign split(frames, splits, bench); !split.finished()) campaigns.push_back(std::move(split));
  }
  if (llvm::Error error = runCampaigns(campaigns, bench)) return error;

  for (const Campaign& campaign : campaigns)
    for (const auto [index, frame] : llvm::enumerate(campaign.frames())) {
      Coroutine& coroutine = report.coroutines[frame - report.coroutines.data()];
      for (const Remark& refusal : campaign.refusals())
        if (llvm::none_of(coroutine.refusals, [&](const Remark& known) { return known.reason == refusal.reason; }))
          coroutine.refusals.push_back(refusal);
      if (campaign.sizes().empty()) continue;
      auto fix = formattedTrial(campaign, bench);
      if (!fix) return fix.takeError();
      fix->sizeBefore = coroutine.size;
      fix->sizeAfter = campaign.sizes()[index];
      if (movesMuchToStack(*fix)) fix->stack = stackChangeBetween(coroutine.stackUse, campaign.stacks()[index]);
      const bool hasSafe = !coroutine.fixes.empty() && coroutine.fixes.front().safety == Safety::Safe;
      if (!hasSafe || fix->sizeAfter < coroutine.fixes.front().sizeAfter) coroutine.fixes.push_back(std::move(*fix));
    }
  if (llvm::Error error = addStackChanges(report, bench)) return error;
  return advise(report, wanted, bench);
}

}  // namespace corosize
