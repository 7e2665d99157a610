#include "worker/tweaks/wrapper.h"

#include <clang/Format/Format.h>
#include <clang/Tooling/Inclusions/HeaderIncludes.h>

namespace corosize {

using namespace clang;

std::vector<Edit> editsOf(const Wrapper& wrapper, const Enclosure& enclosure, const Subject& subject) {
  const SourceText& code = subject.text;
  const Range& range = enclosure.range;
  const Move* move = enclosure.move;
  std::vector<Edit> edits;
  if (move) edits.push_back(move->removal);
  for (const llvm::StringRef header : wrapper.headers)
    if (auto line = include(header, subject)) edits.push_back(std::move(*line));

  std::optional<Span> lines = code.ownLines(range.span());
  const std::string outer = code.indentationAt(range.span().begin).str();
  std::string indent = outer;
  std::string result;
  const auto add = [&](llvm::ArrayRef<std::string> statements, const std::string& deeper = "") {
    for (const std::string& words : statements)
      if (!words.empty()) result += lines ? text("{0}{1}{2}{3}", indent, deeper, words, code.newline()) : words + " ";
  };
  // No later label may pass the flags, and no later edit may declare them again.
  const bool scoped = !wrapper.flags.empty() && range.end != range.block.spans.size();
  add(wrapper.hoisted);
  if (scoped) add({"{"});
  if (scoped) indent += subject.step();
  add(wrapper.flags);
  add(wrapper.open);
  if (lines) {
    lines->begin =
        std::max(code.withCommentsAbove(*lines).begin, move ? move->removal.offset + move->removal.length : 0);
    result += SourceText::reindent((move ? move->lines : "") + code.edited(*lines, wrapper.inside), outer,
                                   indent + subject.step());
  } else {
    if (move)
      result +=
          move->lines.find("//") == std::string::npos ? move->bare + " " : llvm::StringRef(move->lines).ltrim().str();
    add(code.edited(range.span(), wrapper.inside));
  }
  add(wrapper.last, subject.step());
  add(wrapper.close);
  add(wrapper.after);
  indent = outer;
  if (scoped) add({"}"});
  if (!lines) result.pop_back();
  edits.push_back(code.edit(lines.value_or(range.span()), result));
  return edits;
}

std::optional<Edit> include(llvm::StringRef header, const Subject& subject) {
  const SourceText& code = subject.text;
  const llvm::StringRef mark = code.whole().starts_with("\xEF\xBB\xBF") ? code.whole().take_front(3) : "";
  // Only what is above the coroutine can declare anything for it.
  const unsigned start = code.offsetOf(subject.analysis.body.function->getBeginLoc()).value_or(0);
  const tooling::HeaderIncludes includes(subject.naming.locate(code.at(0)).file, code.whole().slice(mark.size(), start),
                                         format::getGoogleStyle(format::FormatStyle::LK_Cpp).IncludeStyle);
  const auto insertion = includes.insert(header, /*IsAngled=*/true, tooling::IncludeDirective::Include);
  if (!insertion) return std::nullopt;
  const unsigned offset = insertion->getOffset() + mark.size();
  const bool atLineStart = offset == mark.size() || code.whole()[offset - 1] == '\n';
  return code.edit({offset, offset},
                   ((atLineStart ? "" : code.newline()) + "#include <" + header + ">" + code.newline()).str());
}

std::string freshName(const std::string& stem, const Subject& subject) {
  const auto isTaken = [&](const std::string& name) {
    return subject.count(name, subject.body) != 0 ||
           llvm::any_of(subject.analysis.body.function->parameters(),
                        [&](const ParmVarDecl* parameter) { return identifierOf(parameter) == name; });
  };
  std::string name = stem;
  for (unsigned number = 2; isTaken(name); ++number) name = stem + std::to_string(number);
  return name;
}

}  // namespace corosize
