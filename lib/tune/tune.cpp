#include "tune/tune.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>

#include "model/edits.h"
#include "support/error.h"
#include "support/names.h"
#include "tune/knobs.h"

namespace corosize {
namespace {

/// No experiment changes a coroutine's body, so its calls keep their order.
void noteMovedCalls(const Coroutine& before, const Coroutine& after, std::vector<MovedCall>& moved) {
  if (before.calls.sites.size() != after.calls.sites.size()) return;
  for (const auto [was, is] : llvm::zip(before.calls.sites, after.calls.sites)) {
    if ((was.kind == CallKind::Elided) == (is.kind == CallKind::Elided)) continue;
    MovedCall& call = moved.emplace_back(&before, &was);
    const bool isElided = is.kind == CallKind::Elided;
    for (const Slot& slot : (isElided ? after : before).slots)
      for (const Occupant& occupant : slot.occupants)
        if (occupant.cause == Cause::ChildFrame && occupant.child == (isElided ? is : was).callee)
          call.bytes = occupant.size;
  }
}

class Tuner {
 public:
  Tuner(const std::vector<const Coroutine*>& frames, const Workbench& bench) : frames_(frames), bench_(bench) {
    for (const Coroutine* frame : frames) {
      before.bytes += weightOf(*frame) * frame->size;
      before.allocations += frame->allocated.value_or(allocationsIn(*frame));
    }
  }

  Totals before;

  /// Gives `outcome` its effect or its failure.
  llvm::Error tryTogether(llvm::ArrayRef<const Experiment*> parts, Experiment& outcome) const {
    auto order = orderFor(parts);
    if (!order) return order.takeError();
    bench_.run.expect("trying the best changes together", 1);
    auto after = bench_.measure(*order, Purpose::Trial);
    if (after) judge(*order, after->front(), outcome);
    return after.takeError();
  }

  /// As many at a time as there are cores.
  llvm::Error tryEach(llvm::ArrayRef<Experiment*> experiments) const {
    const std::size_t width = std::max(bench_.run.limits.jobs, 1U);
    for (; !experiments.empty(); experiments = experiments.drop_front(std::min(width, experiments.size()))) {
      std::vector<Order> orders;
      for (const Experiment* experiment : experiments.take_front(width)) {
        auto order = orderFor(experiment);
        if (!order) return order.takeError();
        orders.push_back(std::move(*order));
      }
      bench_.run.expect(text("{0} left", counted(experiments.size(), "experiment")),
                        llvm::divideCeil(experiments.size(), width));
      auto reports = bench_.measure(orders, Purpose::Trial);
      if (!reports) return reports.takeError();
      for (const auto [experiment, order, after] : llvm::zip(experiments, orders, *reports)) {
        judge(order, after, *experiment);
        const Effect& effect = experiment->effect;
        if (experiment->failure.empty() && (effect.better.empty() || effect.after.bytes == before.bytes) &&
            effect.after.allocations >= before.allocations)
          experiment->failure = Code::HelpsNothing;
      }
    }
    return llvm::Error::success();
  }

 private:
  /// A unit gets only the flags of the knobs that it has.
  llvm::Expected<Order> orderFor(llvm::ArrayRef<const Experiment*> parts) const {
    Order order({}, {});
    for (const Experiment* part : parts) {
      llvm::append_range(order.change.edits, part->setting->edits);
      for (const std::string& unit : std::set(part->knob->units.begin(), part->knob->units.end()))
        llvm::append_range(order.units[unit], part->setting->flags);
    }
    normalize(order.change.edits);
    if (llvm::Error error = bench_.with(order.change.edits).moveInto(order.change.files)) return error;
    return order;
  }

  void judge(const Order& order, const Report& after, Experiment& outcome) const {
    for (const Skipped& skipped : after.skipped)
      if (skipped.kind == SkippedKind::Unit) {
        outcome.failure = because(reason(Code::BreaksUnit, skipped.name), skipped.reason);
        return;
      }
    Effect& effect = outcome.effect = {before};
    for (const Coroutine* frame : frames_) {
      if (llvm::none_of(frame->units, [&](const std::string& unit) { return order.units.contains(unit); })) continue;
      const std::vector<const Coroutine*> successor = successorsOf({frame}, order.change.edits, after);
      if (successor.empty()) {
        outcome.failure = reason(Code::LosesFrame, shorten(frame->name, 60));
        break;
      }
      const Coroutine& now = *successor.front();
      effect.after.bytes += weightOf(*frame) * (now.size - frame->size);
      if (!frame->allocated) effect.after.allocations += allocationsIn(now) - allocationsIn(*frame);
      if (now.size != frame->size) (now.size < frame->size ? effect.better : effect.worse).push_back({frame, now.size});
      noteMovedCalls(*frame, now, effect.calls);
    }
    for (const MovedCall& moved : effect.calls) weighMove(moved, effect.after);
    const auto change = [](const Resized& r) {
      return std::max(r.size, r.coroutine->size) - std::min(r.size, r.coroutine->size);
    };
    for (std::vector<Resized>* list : {&effect.better, &effect.worse})
      llvm::stable_sort(*list, [&](const Resized& a, const Resized& b) { return change(a) > change(b); });
  }

  /// How many of its frames count: those that were alive, or else those that were allocated, or else one.
  static std::uint64_t weightOf(const Coroutine& frame) { return frame.live.value_or(frame.allocated.value_or(1)); }

  static std::uint64_t allocationsIn(const Coroutine& frame) {
    return llvm::count_if(frame.calls.sites, [](const Call& call) {
      return call.kind == CallKind::Allocated || call.kind == CallKind::Detached;
    });
  }

  /// In a measured program, a child that becomes elided no longer has frames of its own. Sums wrap round.
  void weighMove(const MovedCall& moved, Totals& totals) const {
    const std::uint64_t sign = moved.call->kind == CallKind::Elided ? 1 : -1;
    const Coroutine& caller = *moved.caller;
    const std::uint64_t runs =
        caller.created.value_or(0) == 0 ? 0 : bench_.usage.runsOn(moved.call->location, caller.location).value_or(0);
    totals.allocations += sign * runs;
    totals.bytes += sign * moved.bytes *
                    (!caller.live        ? runs
                     : *caller.live == 0 ? 0
                                         : bench_.usage.waitingOn(moved.call->location));
  }

  const std::vector<const Coroutine*>& frames_;
  const Workbench& bench_;
};

/// Changes can undo each other, or not compile together. The best one alone is then the most that can be promised.
llvm::Error combine(const Tuner& tuner, Tuning& tuning) {
  std::vector<const Experiment*> parts;
  for (const Experiment& experiment : tuning.experiments)
    if (experiment.effect.after.bytes < tuning.before.bytes &&
        llvm::none_of(
            parts,
            [&](const Experiment* part) {
              return part->knob == experiment.knob || conflict(part->setting->edits, experiment.setting->edits);
            }))
      parts.push_back(&experiment);
  Experiment all{.effect = {tuning.before}};
  if (parts.size() > 1)
    if (llvm::Error error = tuner.tryTogether(parts, all)) return error;
  if (!parts.empty() && (!all.failure.empty() || all.effect.after.bytes >= parts.front()->effect.after.bytes)) {
    parts.resize(1);
    all = *parts.front();
  }
  for (const Experiment* part : parts) tuning.chosen.push_back(part->setting);
  tuning.together = std::move(all.effect);
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<Tuning> tune(const Report& report, const Workbench& bench) {
  Tuning tuning;
  std::vector<const Coroutine*> frames;
  for (const Coroutine& coroutine : report.coroutines) {
    const bool isIdle =
        (coroutine.live || coroutine.created) && coroutine.live.value_or(0) + coroutine.created.value_or(0) == 0;
    tuning.hasLive = coroutine.live.has_value();
    tuning.hasProfile = coroutine.created.has_value();
    if (coroutine.listed && !coroutine.approximate && !isIdle) frames.push_back(&coroutine);
    tuning.approximate += coroutine.listed && coroutine.approximate;
  }
  const Tuner tuner(frames, bench);
  tuning.before = tuner.before;
  tuning.members = costliestMembers(report, frames);
  tuning.knobs = knobsOf(report, frames);
  std::deque<Experiment> all;
  std::vector<Experiment*> open;
  for (const Knob& knob : tuning.knobs) {
    if (knob.settings.empty()) all.push_back({.knob = &knob, .failure = knob.obstacle});
    for (const Setting& setting : knob.settings) {
      all.push_back({.knob = &knob, .setting = &setting, .failure = knob.obstacle});
      if (knob.obstacle.empty()) open.push_back(&all.back());
    }
  }
  if (llvm::Error error = tuner.tryEach(open)) return error;
  for (Experiment& experiment : all)
    (experiment.setting && experiment.failure.empty() ? tuning.experiments : tuning.fruitless)
        .push_back(std::move(experiment));
  llvm::stable_sort(tuning.experiments, [](const Experiment& a, const Experiment& b) {
    return std::tie(a.effect.after.bytes, a.effect.after.allocations) <
           std::tie(b.effect.after.bytes, b.effect.after.allocations);
  });
  if (llvm::Error error = combine(tuner, tuning)) return error;
  return tuning;
}

}  // namespace corosize
