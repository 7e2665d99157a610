#include "render/remedies.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>

#include "fix/advice.h"
#include "model/size_class.h"
#include "model/spelling.h"
#include "render/columns.h"
#include "render/wording.h"
#include "support/error.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxRemarks = 3;
constexpr std::size_t kMaxEditLines = 8;
constexpr llvm::StringLiteral kLabel = "  patch: ";

Arguments flagsFor(const Fix& fix) {
  Arguments flags;
  if (fix.safety != Safety::Safe) flags.push_back(text("--{0}", spell(fix.safety)));
  if (fix.splits && fix.safety != Safety::Split) flags.emplace_back("--split");
  return flags;
}

/// "; drops to the size class of 1024 B", or "" unless that is what makes the fix worth having.
std::string limitText(const Fix& fix) {
  if (fix.sizeAfter + leastSaving(fix.sizeBefore) <= fix.sizeBefore) return "";
  const std::optional<SizeClass> sizeClass = classOf(fix.sizeBefore);
  return sizeClass && fix.sizeAfter <= sizeClass->below ? text("; drops to the size class of {0} B", sizeClass->below)
                                                        : "; meets the budget";
}

std::string printFix(const Fix& fix, bool every, const Style& style) {
  llvm::SmallVector<llvm::StringRef> steps;
  llvm::StringRef(fix.title).split(steps, "; ");
  const std::size_t shown = every ? steps.size() : std::min<std::size_t>(steps.size(), 2);
  const std::string more = shown == steps.size() ? "" : "; and more";
  std::string lines = paragraph({{"fix: ", Tone::Bold},
                                 {resultOf(fix), Tone::Green},
                                 {": " + llvm::join(llvm::ArrayRef(steps).take_front(shown), "; ") + more}},
                                style, {.maxLines = every ? SIZE_MAX : 3});
  for (const Reason& doubt : llvm::ArrayRef(fix.doubts).take_front(every ? fix.doubts.size() : 1))
    lines +=
        paragraph({{"doubt: " + word(doubt), Tone::Yellow},
                   {every || fix.doubts.size() == 1 ? "" : text("; and {0} more", fix.doubts.size() - 1), Tone::Faint}},
                  style, {4, 6}) +
        entriesFor(doubt, "      ");
  return lines;
}

std::string printRemarks(const char* label, llvm::ArrayRef<std::string> remarks, bool every, const Style& style) {
  const std::size_t shown = every ? remarks.size() : std::min(remarks.size(), kMaxRemarks);
  std::string lines;
  for (const std::string& remark : remarks.take_front(shown))
    lines += paragraph({{label, Tone::Bold}, {remark}}, style);
  if (shown < remarks.size())
    lines += paragraph({{text("and {0} more with --full", remarks.size() - shown), Tone::Faint}}, style, {4, 4});
  return lines;
}

std::string printEdits(const Report& report, const Coroutine& coroutine, const ExplainOptions& options,
                       const Style& style) {
  const Fix& fix = coroutine.fixes.front();
  Arguments command = commandFor(report, coroutine, fix);
  llvm::append_range(command, options.input);
  std::string lines = style.paint(Tone::Bold, kLabel) + shellLines(command, style.width) + "\n";
  if (fix.safety != Safety::Safe) return lines;
  std::vector<std::string> written;
  for (const Edit& edit : fix.edits)
    for (const llvm::StringRef line : llvm::split(edit.replacement, '\n'))
      if (!line.trim().empty()) llvm::replace(written.emplace_back(line.rtrim()), '\t', ' ');
  if (!options.every && written.size() > kMaxEditLines) return lines;
  for (const std::string& line : written)
    lines += "    | " + style.paint(Tone::Green, clip(line, style.width - 6)) + "\n";
  return lines;
}

}  // namespace

std::string entriesFor(const Reason& doubt, llvm::StringRef indent) {
  // A saved report has only the sentence.
  if (doubt.code() != Code::NotInLibrary || doubt.clauses.back().facts.empty()) return "";
  std::string lines = text("{0}library:\n", indent);
  for (const auto [key, items] : llvm::zip(std::array{"tasks", "awaitables"}, doubt.clauses.back().facts))
    if (!items.empty()) lines += text("{0}  {1}: [{2}]\n", indent, key, printable(items));
  return lines;
}

std::vector<std::string> adviceOn(const Coroutine& coroutine) {
  std::vector<std::string> advice;
  for (const Remark& remark : coroutine.advice)
    if (std::string words = word(remark.reason); !llvm::is_contained(advice, words)) advice.push_back(std::move(words));
  return advice;
}

std::vector<std::string> reasonsToStay(const Coroutine& coroutine, FixSearch search, bool every) {
  std::map<std::string, Bytes> sizes;
  for (const Occupant* occupant : largestOccupants(coroutine)) sizes.emplace(occupant->name, occupant->size);
  std::vector<Remark> refusals = standingRefusals(coroutine, word);
  llvm::stable_sort(
      refusals, [&](const Remark& a, const Remark& b) { return sizes[objectOf(a, word)] > sizes[objectOf(b, word)]; });
  std::vector<std::string> reasons;
  std::set<std::string> said;
  for (const Remark& refusal : refusals)
    if (said.insert(every ? word(refusal.reason) : objectOf(refusal, word)).second)
      reasons.push_back(word(refusal.reason));
  if (!reasons.empty() || !coroutine.fixes.empty() || !coroutine.advice.empty() || !coroutine.allocates) return reasons;
  const Reason why = whyNothingHelps(coroutine);
  if (why.empty() || coroutine.system || (search != FixSearch::Done && !coroutine.approximate)) return {};
  return {word(why)};
}

std::string resultOf(const Fix& fix, bool approximate) {
  return text("{0} B -> {1} B ({2}{3}{4}{5})", fix.sizeBefore, fix.sizeAfter, approximate ? "approximate" : "verified",
              fix.safety == Safety::Safe ? "" : "; needs " + llvm::join(flagsFor(fix), " "), limitText(fix),
              stackText(fix.stack));
}

Arguments commandFor(const Report& report, const Coroutine& coroutine, const Fix& fix) {
  // The file's name is enough, unless another coroutine could be meant by it.
  Location where = coroutine.location;
  const llvm::StringRef name = llvm::sys::path::filename(coroutine.location.file);
  bool isUnique = true;
  bool sharesLine = false;
  for (const Coroutine& other : report.coroutines) {
    const Location& there = other.location;
    isUnique = isUnique && (there.file == where.file || llvm::sys::path::filename(there.file) != name);
    sharesLine = sharesLine || (there.line == where.line && there.column != where.column && there.file == where.file);
  }
  if (isUnique) where.file = name;
  Arguments words{"corosize", "fix", "--only", placeText(where) + (sharesLine ? text(":{0}", where.column) : "")};
  llvm::append_range(words, flagsFor(fix));
  words.emplace_back("--diff");
  return words;
}

std::string shellLines(llvm::ArrayRef<std::string> words, std::size_t width) {
  constexpr std::size_t kSpare = 8;  // For the quotes, the indent and the backslash.
  const auto quoted = [](llvm::StringRef word) {
    const bool isPlain =
        llvm::all_of(word, [](char c) { return llvm::isAlnum(c) || llvm::StringRef("/._-+:=,").contains(c); });
    return printable(isPlain && !word.empty() ? word.str()
                                              : "'" + llvm::join(llvm::split(word, '\''), R"('\'')") + "'");
  };
  std::string lines;
  std::size_t used = kLabel.size();
  for (llvm::StringRef word : words) {
    if (!lines.empty()) {
      const bool fits = used + columnsOf(quoted(word)) + 3 <= width;
      lines += fits ? " " : " \\\n    ";
      used = fits ? used + 1 : 4;
    }
    for (; word.size() + kSpare > width; word = word.drop_front(frontOf(word, width - kSpare).size()), used = 0)
      lines += quoted(frontOf(word, width - kSpare)) + "\\\n";
    lines += quoted(word);
    used += columnsOf(quoted(word));
  }
  return lines;
}

const char* whyNoFixes(const Report& report, FixSearch search) {
  if (search == FixSearch::Done || llvm::any_of(report.coroutines, [](const Coroutine& c) { return !c.fixes.empty(); }))
    return "";
  return search == FixSearch::Skipped ? "fixes were not tried" : "the saved report was made without fixes, or has none";
}

std::string printRemedies(const Report& report, const Coroutine& coroutine, const ExplainOptions& options,
                          const Style& style) {
  const auto& [search, every, input] = options;
  const std::string untried = coroutine.system ? "fixes are not tried in system headers" : whyNoFixes(report, search);
  const char* label = !coroutine.fixes.empty() ? "left: " : untried.empty() ? "no fix: " : "note: ";
  std::string lines;
  for (const Fix& fix : coroutine.fixes)
    lines += printFix(fix, every, style) +
             (&fix == &coroutine.fixes.front() ? printEdits(report, coroutine, options, style) : "");
  lines += printRemarks("advice: ", adviceOn(coroutine), every, style) +
           printRemarks(label, reasonsToStay(coroutine, search, every), every, style);
  if (!coroutine.fixes.empty() || !coroutine.allocates) return lines;
  return lines + paragraph({{untried.empty() && lines.empty() ? "no fix is known" : untried, Tone::Faint}}, style);
}

}  // namespace corosize
