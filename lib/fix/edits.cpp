#include "fix/edits.h"

#include <clang/Format/Format.h>
#include <llvm/ADT/STLExtras.h>

namespace corosize {
namespace {

namespace tooling = clang::tooling;

Location locate(const std::string& file, llvm::StringRef code, unsigned offset) {
  llvm::StringRef before = code.take_front(offset);
  before.consume_front("\xEF\xBB\xBF");
  return {file, static_cast<unsigned>(before.count('\n') + 1),
          static_cast<unsigned>(before.size() - before.rfind('\n'))};
}

}  // namespace

bool conflict(const Edit& a, const Edit& b) {
  return a != b && a.begin.file == b.begin.file &&
         (a.offset == b.offset || (a.offset < b.offset + b.length && b.offset < a.offset + a.length));
}

bool conflict(llvm::ArrayRef<Edit> a, llvm::ArrayRef<Edit> b) {
  return llvm::any_of(a, [&](const Edit& first) {
    return llvm::any_of(b, [&](const Edit& second) { return conflict(first, second); });
  });
}

void normalize(std::vector<Edit>& edits) {
  llvm::stable_sort(edits, [](const Edit& a, const Edit& b) {
    return std::tie(a.begin.file, a.offset, a.length) < std::tie(b.begin.file, b.offset, b.length);
  });
  edits.erase(llvm::unique(edits), edits.end());
}

std::string applyEdits(llvm::StringRef code, llvm::ArrayRef<Edit> edits) {
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    result += code.slice(copied, edit.offset).str() + edit.replacement;
    copied = edit.offset + edit.length;
  }
  return result + code.substr(copied).str();
}

tooling::Replacements toReplacements(const std::string& path, llvm::ArrayRef<Edit> edits) {
  tooling::Replacements replacements;
  for (const Edit& edit : llvm::reverse(edits))  // From the end, so that no offset moves.
    replacements = replacements.merge(
        tooling::Replacements(tooling::Replacement(path, edit.offset, edit.length, edit.replacement)));
  return replacements;
}

std::vector<Edit> formatEdits(const std::string& path, llvm::StringRef code, std::vector<Edit> edits) {
  auto style = llvm::expectedToOptional(
      clang::format::getStyle("file", path, "none", code, nullptr, /*AllowUnknownOptions=*/true));
  if (!style || style->DisableFormat || edits.empty()) return edits;
  style->LineEnding =
      code.split('\n').first.ends_with("\r") ? clang::format::FormatStyle::LE_CRLF : clang::format::FormatStyle::LE_LF;
  style->InsertNewlineAtEOF = false;

  // An edit that replaces whole lines ends where the next line starts, and that line is not ours to format.
  const std::string changed = applyEdits(code, edits);
  std::vector<tooling::Range> ranges;
  std::int64_t shift = 0;
  for (const Edit& edit : edits) {
    const llvm::StringRef added = llvm::StringRef(edit.replacement).trim();
    if (!added.empty())
      ranges.emplace_back(edit.offset + shift + (added.begin() - edit.replacement.data()), added.size() - 1);
    shift += static_cast<std::int64_t>(edit.replacement.size()) - edit.length;
  }
  const std::string file = edits.front().begin.file;
  std::vector<Edit> formatted;
  for (const tooling::Replacement& change :
       toReplacements(path, edits).merge(clang::format::reformat(*style, changed, ranges, path)))
    formatted.push_back({locate(file, code, change.getOffset()),
                         locate(file, code, change.getOffset() + change.getLength()), change.getOffset(),
                         change.getLength(), code.substr(change.getOffset(), change.getLength()).str(),
                         change.getReplacementText().str()});
  return formatted;
}

}  // namespace corosize
