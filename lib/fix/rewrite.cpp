#include "fix/rewrite.h"

#include <llvm/ADT/STLExtras.h>

#include <list>

#include "fix/advice.h"
#include "fix/compare.h"
#include "fix/format.h"
#include "fix/stack_change.h"
#include "fix/verify.h"
#include "support/error.h"
#include "support/transaction.h"

namespace corosize {
namespace {

/// One definition, followed through the passes.
struct Target {
  std::vector<const Coroutine*> original;  ///< None for a coroutine that a split has made.
  std::vector<const Coroutine*> frames;
  std::vector<std::string> steps;
  std::vector<Reason> doubts;
  std::vector<Remark> refusals;
  bool settled = false;
  Bytes toStack = 0;                  ///< What the steps saved that add no allocation.
  std::optional<Bytes> sizeIfListed;  ///< After a split that only the `library` table keeps from being made.
};

llvm::Error record(const std::string& file, const std::vector<Edit>& edits, const Overlay& files,
                   const Workbench& bench, Rewrite& rewrite) {
  const std::string path = bench.pathOf(file);
  const auto [at, isNew] = rewrite.files.try_emplace(path, ChangedFile{file});
  ChangedFile& changed = at->second;
  if (isNew) {
    if (llvm::Error error = bench.contentsOf(file).moveInto(changed.before)) return error;
    if (applyEdits(changed.before, edits) != files.at(path))
      return failure("{0} has changed since it was analysed; run corosize again", file);
  }
  changed.after = files.at(path);
  changed.replacements = changed.replacements.merge(toReplacements(path, edits));
  return llvm::Error::success();
}

class Rewriter {
 public:
  Rewriter(std::list<Target>& targets, llvm::function_ref<bool(const Coroutine&)> wanted, Workbench& bench,
           Rewrite& rewrite)
      : targets_(targets), wanted_(wanted), bench_(bench), rewrite_(rewrite) {}

  /// Returns whether anything changed.
  llvm::Expected<bool> pass(llvm::ArrayRef<Safety> kinds) {
    std::vector<Campaign> campaigns;
    std::vector<Target*> owners;
    for (Target& target : targets_) {
      if (target.settled) continue;
      campaigns.emplace_back(target.frames, kinds, bench_);
      owners.push_back(&target);
    }
    if (llvm::Error error = runCampaigns(campaigns, bench_)) return error;

    std::vector<std::pair<Target*, Fix>> fixes;
    for (const auto [campaign, target] : llvm::zip(campaigns, owners)) {
      target->refusals = campaign.refusals();
      target->settled = campaign.sizes().empty();
      if (target->settled) continue;
      auto fix = formattedTrial(campaign, bench_);
      if (!fix) return fix.takeError();
      if (llvm::none_of(fixes, [&](const auto& other) { return conflict(fix->edits, other.second.edits); }))
        fixes.emplace_back(target, std::move(*fix));
    }
    if (fixes.empty()) return false;
    // Each was measured, though not beside all the others. If they do not work together, they go one at a time.
    llvm::Expected<bool> together = adopt(fixes);
    if (!together || *together) return together;
    llvm::Expected<bool> alone = fixes.size() > 1 ? adopt(llvm::ArrayRef(fixes).take_front()) : false;
    if (!alone) return alone;
    fixes.front().first->settled = !*alone;
    return true;
  }

 private:
  llvm::Expected<bool> adopt(llvm::ArrayRef<std::pair<Target*, Fix>> fixes) {
    std::map<std::string, std::vector<Edit>> byFile;
    std::vector<Edit> edits;
    for (const auto& [target, fix] : fixes) llvm::append_range(edits, fix.edits);
    normalize(edits);
    for (const Edit& edit : edits) byFile[edit.begin.file].push_back(edit);

    // Whatever shares a file or a unit with a change may move or change in size.
    std::set<std::string> changedUnits;
    for (const auto& [target, fix] : fixes) changedUnits.merge(unitsOf(*target));
    std::vector<Target*> affected;
    std::set<std::string> units;
    for (Target& target : targets_)
      if (byFile.contains(target.frames.front()->location.file) ||
          llvm::any_of(unitsOf(target), [&](const std::string& unit) { return changedUnits.contains(unit); })) {
        // One that cannot be measured has no fix, and must not hold up the others.
        if (llvm::none_of(target.frames, std::mem_fn(&Coroutine::approximate))) affected.push_back(&target);
        units.merge(unitsOf(target));
      }
    auto files = bench_.with(edits);
    if (!files) return files.takeError();
    bench_.run.expect("confirming the fixes", 1);
    if (llvm::Error error =
            bench_.measure(units, {*files, {}, edits}, Purpose::Trial).moveInto(reports_.emplace_back()))
      return error;
    if (anyUnitFailed(reports_.back())) return false;

    std::map<Target*, std::vector<const Coroutine*>> successors;
    for (Target* target : affected) {
      successors[target] = successorsOf(target->frames, edits, reports_.back());
      if (successors[target].empty()) return false;
    }
    for (const auto& [target, fix] : fixes) {
      if (changeOfMeaning(target->frames, successors[target], fix)) return false;
      for (const auto [before, after] : llvm::zip(target->frames, successors[target]))
        if (after->size >= before->size) return false;
    }
    for (const auto& [target, fix] : fixes)
      if (!fix.splits && fix.safety != Safety::Heap)
        target->toStack += target->frames.front()->size - successors[target].front()->size;

    std::set<std::string> wasEdited;
    for (const auto& [path, file] : rewrite_.files) wasEdited.insert(file.name);
    for (const auto& [file, its] : byFile)
      if (llvm::Error error = record(file, its, *files, bench_, rewrite_)) return error;
    for (auto& [target, frames] : successors) {
      target->settled = target->settled && frames.front()->size == target->frames.front()->size;
      target->frames = std::move(frames);
    }
    for (const auto& [target, fix] : fixes) {
      target->steps.push_back((wasEdited.contains(fix.edits.front().begin.file) ? "then, in the edited text, " : "") +
                              fix.title);
      llvm::append_range(target->doubts, fix.doubts);
      rewrite_.cost += fix.cost;
    }
    bench_.overlay = std::move(*files);
    bench_.usage = bench_.usage.after(edits);
    if (llvm::any_of(fixes, [](const auto& one) { return one.second.splits; })) noteNewFrames(edits);
    return true;
  }

  /// The coroutines that splits have just made get their turn too, if they are over their budgets.
  void noteNewFrames(llvm::ArrayRef<Edit> edits) {
    for (const std::vector<const Coroutine*>& frames : definitionsIn(reports_.back())) {
      const Coroutine& frame = *frames.front();
      const auto makes = [&](const Edit& edit) {
        const unsigned first = linesAfter({edit.begin.file, edit.begin.line}, edits).first;
        return edit.begin.file == frame.location.file && frame.location.line >= first &&
               frame.location.line <= first + llvm::count(edit.replacement, '\n');
      };
      const auto follows = [&](const Target& target) { return llvm::is_contained(target.frames, &frame); };
      if (frame.isSplitOff && llvm::any_of(edits, makes) && llvm::none_of(targets_, follows))
        targets_.push_back({.frames = frames, .settled = !wanted_(frame)});
    }
  }

  static std::set<std::string> unitsOf(const Target& target) {
    std::set<std::string> units;
    for (const Coroutine* frame : target.frames) units.insert(frame->units.begin(), frame->units.end());
    return units;
  }

  std::list<Target>& targets_;
  llvm::function_ref<bool(const Coroutine&)> wanted_;
  Workbench& bench_;
  Rewrite& rewrite_;
  std::list<Report> reports_;  ///< The targets' frames point into these.
};

/// Measures the splits that the `library` table does not allow yet, so that users can tell if an entry is worth it.
llvm::Error measureUnlisted(std::list<Target>& targets, const Workbench& bench, Rewrite& rewrite) {
  std::vector<Campaign> campaigns;
  campaigns.reserve(targets.size());
  for (const Target& target : targets) campaigns.emplace_back(target.frames, lacksOnlyEntries, bench);
  if (llvm::Error error = runCampaigns(campaigns, bench)) return error;
  for (auto [campaign, target] : llvm::zip(campaigns, targets)) {
    llvm::append_range(target.refusals, campaign.refusals());
    if (campaign.sizes().empty()) continue;
    target.sizeIfListed = *llvm::max_element(campaign.sizes());
    addDoubt(campaign.trial().doubts.front(), rewrite.lacking);
  }
  return llvm::Error::success();
}

/// `frame` is as it was if nothing has changed, since its lines are then those that users know.
std::vector<Reason> whyItStays(const Target& target, const Coroutine& frame, llvm::ArrayRef<Safety> kinds,
                               const Workbench& bench) {
  std::vector<Reason> remarks;
  if (frame.approximate) remarks.emplace_back(Code::CannotMeasure);
  const bool splits = llvm::is_contained(kinds, Safety::Split);
  if (target.sizeIfListed) remarks.push_back(reason(Code::WithLibraryEntry, *target.sizeIfListed));
  for (const Remark& refusal : llvm::concat<const Remark>(frame.refusals, target.refusals))
    if (splits || !llvm::is_contained({Code::NotSplit, Code::StaysUnsplit}, refusal.reason.clauses.front().code))
      remarks.push_back(refusal.reason);
  // No flag helps with an edit that the other instantiations do not share.
  std::vector<Proposal> proposals = bench.proposalsOf(frame);
  for (const Coroutine* other : target.steps.empty() ? target.original : target.frames) {
    if (other == &frame) continue;
    const std::vector<Proposal> others = bench.proposalsOf(*other);
    for (Proposal& proposal : proposals) keepCommonVariants(proposal, others);
  }
  for (const Proposal& proposal : proposals) {
    if (proposal.variants.empty()) continue;
    const Fix& fix = proposal.variants.front();
    if (isAllowed(proposal, kinds) || proposal.shares || proposal.isSmall || proposal.bytes < leastSaving(frame.size))
      continue;
    const std::string line = proposal.isRegion ? std::to_string(proposal.location.line) : "";
    if (fix.safety == Safety::Heap) remarks.push_back(reason(Code::NeedsHeap, proposal.object));
    if (fix.safety == Safety::Split || (lacksOnlyEntries(proposal) && !splits))
      remarks.push_back(reason(Code::NeedsSplit, proposal.bytes));
    if (fix.safety == Safety::Unsafe && (splits || !proposal.splits) && !lacksOnlyEntries(proposal))
      remarks.push_back(because(reason(Code::NeedsUnsafe, proposal.object, line), fix.doubts.front()));
  }
  std::set<Reason> said;
  std::erase_if(remarks, [&](const Reason& remark) { return !said.insert(remark).second; });
  if (Reason why = whyNothingHelps(frame); remarks.empty() && !why.empty()) remarks.push_back(std::move(why));
  const auto isAwait = [](const State& state) { return state.kind == StateKind::Await; };
  if (const auto largest = largestOccupants(frame); splits && llvm::count_if(frame.states, isAwait) == 1 &&
                                                    !largest.empty() && largest.front()->cause == Cause::UsedAfter)
    remarks.push_back(because(reason(Code::StaysUnsplit, largest.front()->name), Code::WaitsNowhereElse));
  return remarks;
}

}  // namespace

llvm::Expected<Rewrite> planRewrite(const Report& report, llvm::function_ref<bool(const Coroutine&)> wanted,
                                    llvm::ArrayRef<Safety> kinds, Workbench bench) {
  std::list<Target> targets;
  for (const std::vector<const Coroutine*>& frames : bench.focusOn(report, wanted)) targets.push_back({frames, frames});

  Rewrite rewrite;
  Rewriter rewriter(targets, wanted, bench, rewrite);
  for (bool changed = true; changed;)
    if (llvm::Error error = rewriter.pass(kinds).moveInto(changed)) return error;
  if (llvm::is_contained(kinds, Safety::Split) && !llvm::is_contained(kinds, Safety::Unsafe))
    if (llvm::Error error = measureUnlisted(targets, bench, rewrite)) return error;

  std::set<const Coroutine*> moved;
  for (const Target& target : targets) {
    if (target.toStack >= kLeastStackMove) moved.insert(target.original.begin(), target.original.end());
    for (const Coroutine* frame : target.original.empty() ? target.frames : std::vector<const Coroutine*>())
      rewrite.added.push_back(*frame);
    for (const auto [original, frame] : llvm::zip(target.original, target.frames)) {
      rewrite.frames.push_back({original, frame->size, target.steps, target.doubts,
                                whyItStays(target, target.steps.empty() ? *original : *frame, kinds, bench)});
      if (moved.contains(original))
        rewrite.frames.back().stack = stackChangeBetween(original->stackUse, frame->stackUse);
    }
  }
  std::vector<std::pair<const Coroutine*, StackChange*>> changes;
  for (Shrunk& frame : rewrite.frames)
    if (moved.contains(frame.coroutine)) changes.emplace_back(frame.coroutine, &frame.stack);
  if (llvm::Error error = measureStackChanges(changes, bench.overlay, bench)) return error;
  return rewrite;
}

llvm::Expected<Rewrite> planEdits(std::vector<Edit> edits, const std::set<std::string>& units, const Workbench& bench) {
  normalize(edits);
  auto files = bench.with(edits);
  if (!files) return files.takeError();
  auto after = bench.measure(units, {*files}, Purpose::Sizes);
  if (!after) return after.takeError();
  for (const Skipped& skipped : after->skipped)
    if (skipped.kind == SkippedKind::Unit)
      return failure("{0} would not compile with the edits, so nothing is changed", skipped.name);
  std::map<std::string, std::vector<Edit>> byFile;
  for (const Edit& edit : edits) byFile[edit.begin.file].push_back(edit);
  Rewrite rewrite;
  for (const auto& [file, its] : byFile)
    if (llvm::Error error = record(file, its, *files, bench, rewrite)) return error;
  return rewrite;
}

llvm::Error writeRewrite(const Rewrite& rewrite) {
  std::vector<FileChange> changes;
  changes.reserve(rewrite.files.size());
  for (const auto& [path, file] : rewrite.files) changes.push_back({path, file.name, file.before, file.after});
  return changeFiles(changes);
}

}  // namespace corosize
