#include "fix/format.h"

#include <clang/Format/Format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "support/files.h"

namespace corosize {
namespace {

namespace tooling = clang::tooling;

/// The search for a style goes upward, and so would leave a build's sandbox.
struct DeclaredFiles : llvm::vfs::ProxyFileSystem {
  DeclaredFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}
  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    auto found = ProxyFileSystem::status(path);
    if (found && found->isRegularFile() && !isDeclared(path.str())) return llvm::errc::no_such_file_or_directory;
    return found;
  }
};

Location locate(const std::string& file, llvm::StringRef code, unsigned offset) {
  llvm::StringRef before = code.take_front(offset);
  before.consume_front("\xEF\xBB\xBF");
  return {file, static_cast<unsigned>(before.count('\n') + 1),
          static_cast<unsigned>(before.size() - before.rfind('\n'))};
}

}  // namespace

tooling::Replacements toReplacements(const std::string& path, llvm::ArrayRef<Edit> edits) {
  tooling::Replacements replacements;
  for (const Edit& edit : llvm::reverse(edits))  // From the end, so that no offset moves.
    replacements = replacements.merge(
        tooling::Replacements(tooling::Replacement(path, edit.offset, edit.length, edit.replacement)));
  return replacements;
}

std::vector<Edit> formatEdits(const std::string& path, llvm::StringRef code, std::vector<Edit> edits) {
  DeclaredFiles files;
  auto style = llvm::expectedToOptional(
      clang::format::getStyle("file", path, "none", code, &files, /*AllowUnknownOptions=*/true));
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
