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
    lines += text("The measured process holds {0} less.\n", amount(alive - std::min(alive, rewrite.cost.bytes)));
  if (any.created)
    lines += text("The profiled run allocates {0} less for these frames, and makes {1}.\n", amount(allocated),
                  counted(rewrite.cost.allocations, "more allocation"));
  else if (any.live && !rewrite.added.empty())
    lines += "A split may lie on a hot path; give a profile to --measured too, and it does not.\n";
  return lines;
}

}  // namespace

std::string printRewrite(const Rewrite& rewrite, const Policy& policy, bool written, const Style& style) {
  std::string lines;
  Bytes saved = 0;
  std::size_t shrunk = 0;
  std::size_t stillOver = 0;
  for (const Shrunk& frame : rewrite.frames) {
    const Coroutine& coroutine = *frame.coroutine;
    const bool over = frame.size > policy.frameBudget(coroutine);
    const std::string sizes = frame.size == coroutine.size
                                  ? text("stays {0} B", sizeText(frame.size, coroutine))
                                  : style.paint(Tone::Green, text("{0} B -> {1} B", coroutine.size, frame.size));
    lines += text("{0}: {1}: {2}\n", printable(placeText(coroutine.location)),
                  style.paint(Tone::Bold, shorten(coroutine.name, 60)), sizes + stackText(frame.stack));
    for (const std::string& step : frame.steps) lines += "  " + printable(step) + "\n";
    for (const Reason& doubt : frame.doubts)
      lines += "  " + style.paint(Tone::Yellow, "check this: " + word(doubt)) + "\n";
    for (const Reason& remark : frame.remarks)
      if (over || frame.size == coroutine.size)
        lines +=
            "  " + style.paint(Tone::Yellow, (frame.steps.empty() ? "" : "by the new lines, ") + word(remark)) + "\n";
    shrunk += frame.size < coroutine.size;
    saved += coroutine.size - std::min(coroutine.size, frame.size);
    stillOver += over;
  }
  for (const Coroutine& coroutine : rewrite.added) {
    stillOver += coroutine.size > policy.frameBudget(coroutine);
    lines += text("{0}: {1}: new, {2} B\n", printable(placeText(coroutine.location)),
                  style.paint(Tone::Bold, shorten(coroutine.name, 60)), sizeText(coroutine.size, coroutine));
  }
  for (const Reason& entries : rewrite.lacking)
    lines += paragraph({{word(entries)}}, style, {0, 0}) + entriesFor(entries, "");
  if (rewrite.frames.empty()) return "No frame is over its budget, so there is nothing to fix.\n";
  lines += measuredEffect(rewrite);
  return lines + text("{0} {1} by {2} B in {3}{5}; {4} still over budget\n", written ? "Shrank" : "Would shrink",
                      counted(shrunk, "frame"), saved, counted(rewrite.files.size(), "file"), stillOver,
                      rewrite.added.empty() ? "" : ", with " + counted(rewrite.added.size(), "new frame"));
}

}  // namespace corosize
