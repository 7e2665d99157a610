#include "render/rewrite.h"

#include "render/columns.h"
#include "render/remedies.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {

namespace {

/// What the changes do to the program that was measured, or "".
std::string measuredEffect(const Rewrite& rewrite) {
  Bytes alive = 0;
  Bytes allocated = 0;
  for (const Shrunk& frame : rewrite.frames) {
    const Bytes saved = frame.coroutine->size - std::min(frame.coroutine->size, frame.size);
    alive += saved * frame.coroutine->live.value_or(0);
    allocated += saved * frame.coroutine->allocated.value_or(0);
  }
  if (alive == 0 && allocated == 0) return "";
  const Coroutine& any = *rewrite.frames.front().coroutine;
  std::string lines;
  if (any.live)
    lines += text("The measured process would hold {0} less.\n", amount(alive - std::min(alive, rewrite.cost.bytes)));
  if (any.created)
    lines += text("The profiled run would allocate {0} less for these frames, and make {1}.\n", amount(allocated),
                  counted(rewrite.cost.allocations, "more allocation"));
  else if (any.live && !rewrite.added.empty())
    lines += "A split may lie on a hot path. To keep splits off hot paths, give --measured a profile too.\n";
  return lines;
}

}  // namespace

std::string printRewrite(const Rewrite& rewrite, const Policy& policy, bool written, const Style& style) {
  std::string lines;
  std::set<std::string> printed;  // The instantiations of a template often get the same words.
  Bytes saved = 0;
  std::size_t shrunk = 0;
  std::vector<std::string> stillOver;
  // Notes a frame that is over its budget, and gives the end of its line.
  const auto judge = [&](const Coroutine& coroutine, Bytes size) {
    const Bytes budget = policy.frameBudget(coroutine);
    if (size <= budget) return std::string();
    stillOver.push_back(coroutine.name);
    return text("; over its budget of {0} B", budget);
  };
  for (const Shrunk& frame : rewrite.frames) {
    const Coroutine& coroutine = *frame.coroutine;
    const std::string over = judge(coroutine, frame.size);
    const std::string sizes = frame.size == coroutine.size
                                  ? text("stays {0} B", sizeText(frame.size, coroutine))
                                  : style.paint(Tone::Green, text("{0} B -> {1} B", coroutine.size, frame.size));
    std::string entry = text("{0}: {1}: {2}{3}{4}\n", printable(placeText(coroutine.location)),
                             style.paint(Tone::Bold, shorten(coroutine.name, 60)), sizes, stackText(frame.stack), over);
    for (const std::string& step : frame.steps) entry += "  " + printable(step) + "\n";
    for (const Reason& doubt : frame.doubts)
      entry += "  " + style.paint(Tone::Yellow, "check this: " + word(doubt)) + "\n";
    for (const Reason& remark : frame.remarks)
      if (!over.empty() || frame.size == coroutine.size)
        entry +=
            "  " + style.paint(Tone::Yellow, (frame.steps.empty() ? "" : "in the edited text, ") + word(remark)) + "\n";
    if (printed.insert(entry).second) lines += entry;
    shrunk += frame.size < coroutine.size;
    saved += coroutine.size - std::min(coroutine.size, frame.size);
  }
  for (const Coroutine& coroutine : rewrite.added) {
    lines += text("{0}: {1}: new, {2} B{3}\n", printable(placeText(coroutine.location)),
                  style.paint(Tone::Bold, shorten(coroutine.name, 60)), sizeText(coroutine.size, coroutine),
                  judge(coroutine, coroutine.size));
  }
  for (const Reason& entries : rewrite.lacking)
    lines += paragraph({{word(entries)}}, style, {0, 0}) + entriesFor(entries, "");
  if (rewrite.frames.empty()) return "No frame is over its budget, so there is nothing to fix.\n";
  lines += measuredEffect(rewrite);
  const std::string done =
      shrunk == 0 ? "No frame shrank"
                  : text("{0} {1} by {2} B in {3}{4}", written ? "Shrank" : "Would shrink", counted(shrunk, "frame"),
                         saved, counted(rewrite.files.size(), "file"),
                         rewrite.added.empty() ? "" : ", with " + counted(rewrite.added.size(), "new frame"));
  return lines + text("{0}; {1}\n", done,
                      stillOver.empty() ? "none is over its budget" : "still over budget: " + someOf(stillOver));
}

}  // namespace corosize
