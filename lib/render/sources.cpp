#include "render/sources.h"

#include <llvm/Support/FileSystem.h>

#include "model/edits.h"
#include "support/files.h"

namespace corosize {
namespace {

std::vector<std::string> linesOf(llvm::StringRef contents) {
  std::vector<std::string> lines;
  while (!contents.empty()) {
    const auto [line, rest] = contents.split('\n');
    lines.push_back(line.rtrim('\r').str());
    contents = rest;
  }
  return lines;
}

/// Whether `next` starts on the line on which `edit` ends, after it.
bool follows(const Edit& edit, const Edit& next) {
  return next.begin.file == edit.begin.file && next.begin.line <= edit.end.line &&
         next.offset >= std::size_t{edit.offset} + edit.length;
}

Hunk hunkOf(Location where, llvm::StringRef before, llvm::StringRef after) {
  Hunk hunk{{where.file, where.line}, linesOf(before), linesOf(after)};
  const auto [removed, added] = std::ranges::mismatch(hunk.removed, hunk.added);
  hunk.location.line += removed - hunk.removed.begin();
  hunk.removed.erase(hunk.removed.begin(), removed);
  hunk.added.erase(hunk.added.begin(), added);
  while (!hunk.removed.empty() && !hunk.added.empty() && hunk.removed.back() == hunk.added.back()) {
    hunk.removed.pop_back();
    hunk.added.pop_back();
  }
  return hunk;
}

}  // namespace

const Sources::File& Sources::open(const std::string& file) {
  const auto [at, isNew] = files_.try_emplace(file);
  File& source = at->second;
  if (!isNew) return source;
  const std::string path = realPath(file, root_);
  if (!llvm::sys::fs::is_regular_file(path) || llvm::errorToBool(readFile(path).moveInto(source.contents)))
    return source;
  const llvm::StringRef contents = source.contents;
  source.starts.push_back(contents.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (std::size_t end = 0; (end = contents.find_first_of("\r\n", end)) != llvm::StringRef::npos;)
    source.starts.push_back(end += contents.substr(end).starts_with("\r\n") ? 2 : 1);
  source.starts.push_back(contents.size());
  return source;
}

std::optional<llvm::StringRef> Sources::line(const std::string& file, unsigned number) {
  const File& source = open(file);
  if (number == 0 || number >= source.starts.size()) return std::nullopt;
  return llvm::StringRef(source.contents).slice(source.starts[number - 1], source.starts[number]).rtrim("\r\n");
}

bool Sources::fits(const Edit& edit) {
  const File& source = open(edit.begin.file);
  const auto isAt = [&](const Location& place, std::size_t offset) {
    return place.line > 0 && place.line < source.starts.size() && place.column > 0 &&
           source.starts[place.line - 1] + place.column - 1 == offset && offset <= source.starts[place.line];
  };
  return edit.begin.line <= edit.end.line && isAt(edit.begin, edit.offset) &&
         isAt(edit.end, std::size_t{edit.offset} + edit.length) &&
         llvm::StringRef(source.contents).substr(edit.offset, edit.length) == edit.original;
}

std::vector<Hunk> Sources::hunksOf(const Fix& fix) {
  std::vector<Hunk> hunks;
  for (auto edit = fix.edits.begin(); edit != fix.edits.end();) {
    const Location first = edit->begin;
    if (!fits(*edit)) {
      hunks.push_back(hunkOf(first, edit->original, edit->replacement));
      ++edit;
      continue;
    }
    const File& source = open(first.file);
    std::vector<Edit> together;
    for (; edit != fix.edits.end() && fits(*edit) && (together.empty() || follows(together.back(), *edit)); ++edit)
      together.push_back(*edit);
    const std::size_t start = source.starts[first.line - 1];
    const llvm::StringRef before =
        llvm::StringRef(source.contents).slice(start, source.starts[together.back().end.line]);
    hunks.push_back(hunkOf(first, before, applyEdits(before, together, start)));
  }
  return hunks;
}

std::string Sources::pathFromHere(const std::string& file) {
  return open(file).starts.empty() ? file : relativeTo(realPath("."), realPath(file, root_));
}

}  // namespace corosize
