#include "model/usage.h"

#include "model/edits.h"
#include "support/error.h"
#include "support/inputs.h"

namespace corosize {

std::uint64_t Usage::waitingOn(const Location& first, unsigned last) const {
  std::uint64_t waiting = 0;
  for (auto at = lines.lower_bound({first.file, first.line});
       at != lines.end() && at->first <= Location{first.file, last}; ++at)
    waiting += at->second.waiting;
  return waiting;
}

std::optional<std::uint64_t> Usage::runsOn(const Location& line, const Location& definition) const {
  for (auto at = lines.upper_bound({line.file, line.line});
       at != lines.begin() && (--at)->first >= Location{definition.file, definition.line};)
    if (at->second.runs) return at->second.runs;
  return std::nullopt;
}

Usage Usage::after(llvm::ArrayRef<Edit> edits) const {
  Usage moved;
  for (const auto& [place, usage] : lines) {
    // Within an edit, a line keeps its distance from the start as far as it can.
    const auto [first, last] = linesAfter({place.file, place.line, UINT_MAX}, edits);
    unsigned line = first;
    for (const Edit& edit : edits)
      if (edit.begin.file == place.file && edit.begin.line <= place.line && place.line < edit.end.line)
        line = std::min(last, first + place.line - edit.begin.line);
    LineUsage& sum = moved.lines[{place.file, line}];
    sum = {sum.waiting + usage.waiting, std::max(sum.runs, usage.runs)};
  }
  return moved;
}

std::string Usage::digest() const {
  std::string words;
  for (const auto& [place, usage] : lines)
    words +=
        text("{0}:{1} {2} {3}\n", place.file, place.line, usage.waiting, usage.runs ? std::to_string(*usage.runs) : "");
  return words.empty() ? "" : hashContents(words);
}

}  // namespace corosize
