#include "render/tuning.h"

#include "render/columns.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMostDetails = 3;

std::string changeOf(const Experiment& experiment) {
  const Knob& knob = *experiment.knob;
  const bool isEdit = !experiment.setting || experiment.setting->flags.empty();
  return (experiment.setting ? experiment.setting->change : knob.name) +
         (isEdit ? "  " + placeText(knob.location) : "");
}

/// The caveat, the calls that move, and the frames that get worse.
std::vector<std::string> detailsOf(const Experiment& experiment) {
  std::vector<std::string> lines{word(experiment.knob->caveat)};
  const auto add = [&](const auto& all, const char* more, const auto& describe) {
    for (const auto& one : llvm::ArrayRef(all).take_front(kMostDetails)) lines.push_back(describe(one));
    if (all.size() > kMostDetails) lines.push_back(text("and {0} more {1}", all.size() - kMostDetails, more));
  };
  add(experiment.effect.calls, "calls", [](const MovedCall& moved) {
    return text(moved.call->kind == CallKind::Elided ? "{0}: {1} is allocated, and takes {2} B out of its caller"
                                                     : "{0}: {1} is not allocated, and puts {2} B into its caller",
                placeText(moved.call->location), shorten(moved.call->name, 40), grouped(fall(moved.bytes, 0)));
  });
  add(experiment.effect.worse, "that get worse", [](const Resized& frame) {
    return text("worse: {0}, {1} B -> {2} B", shorten(frame.coroutine->name, 50), frame.coroutine->size, frame.size);
  });
  return lines;
}

std::string printExperiments(const Tuning& tuning, const Style& style) {
  if (tuning.experiments.empty()) return "No experiment makes a frame smaller or saves an allocation.\n";
  std::vector<Row> rows(1);
  for (const char* title : {"saves", "frames", "allocs", "change"}) rows[0].push_back({title, Tone::Bold});
  for (const Experiment& experiment : tuning.experiments) {
    const Effect& effect = experiment.effect;
    const std::int64_t saved = fall(tuning.before.bytes, effect.after.bytes);
    const std::int64_t added = fall(effect.after.allocations, tuning.before.allocations);
    rows.push_back({{grouped(saved) + " B", saved > 0 ? Tone::Green : Tone::Plain},
                    {text("{0} - {1}", effect.better.size(), effect.worse.size())},
                    {(added > 0 ? "+" : "") + grouped(added)},
                    {changeOf(experiment)}});
    for (const std::string& detail : detailsOf(experiment)) rows.push_back({{}, {}, {}, {"  " + detail, Tone::Faint}});
  }
  std::string lines = layOut(rows, "rrrl", style);
  lines += text("together: {0} of {1} B\n", grouped(fall(tuning.before.bytes, tuning.together.after.bytes)),
                grouped(fall(tuning.before.bytes, 0)));
  for (const Setting* setting : tuning.chosen) lines += "  " + printable(setting->change) + "\n";
  return lines + text("\n{0}frames: smaller - larger. allocs: the change in the number of {1}.\n",
                      tuning.hasLive      ? "saves: bytes of the frames that were alive. "
                      : tuning.hasProfile ? "saves: bytes that were allocated for frames. "
                                          : "",
                      tuning.hasProfile ? "frames that were allocated" : "calls that allocate a frame");
}

}  // namespace

std::string printTuning(const Tuning& tuning, const Style& style) {
  std::string lines = tuning.before.bytes == 0 ? "There is no frame to tune.\n" : printExperiments(tuning, style);
  if (tuning.approximate != 0)
    lines += text("Left out: {0} whose compiler gave no size.\n", counted(tuning.approximate, "frame"));
  if (!tuning.fruitless.empty()) lines += "\nOf no use here:\n";
  for (const Experiment& experiment : tuning.fruitless)
    lines += text("  {0}: {1}\n", printable(changeOf(experiment)),
                  style.paint(Tone::Faint, llvm::StringRef(word(experiment.failure)).split('\n').first));

  std::vector<Row> rows(1);
  for (const char* title : {"total", "frames", "each", "member", ""}) rows[0].push_back({title, Tone::Bold});
  for (const MemberCost& cost : tuning.members)
    rows.push_back({{grouped(fall(cost.bytes, 0)) + " B"},
                    {std::to_string(cost.frames)},
                    {std::to_string(cost.member.size)},
                    {cost.member.path},
                    {placeText(cost.member.location), Tone::Faint}});
  if (rows.size() > 1)
    lines += "\nThe costliest members of promises and awaiters:\n" + layOut(rows, "rrrll", style, "  ");
  return lines;
}

}  // namespace corosize
