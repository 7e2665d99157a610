#include "model/edits.h"

#include <llvm/ADT/STLExtras.h>

namespace corosize {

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

std::string applyEdits(llvm::StringRef code, llvm::ArrayRef<Edit> edits, std::size_t start) {
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    result += code.slice(copied, edit.offset - start).str() + edit.replacement;
    copied = edit.offset - start + edit.length;
  }
  return result + code.substr(copied).str();
}

std::pair<unsigned, unsigned> linesAfter(const Location& where, llvm::ArrayRef<Edit> edits) {
  unsigned line = where.line;
  for (const Edit& edit : edits) {
    if (edit.begin.file != where.file || where < edit.begin) continue;
    const unsigned added = llvm::count(edit.replacement, '\n');
    if (where < edit.end) return {line - (where.line - edit.begin.line), line - (where.line - edit.begin.line) + added};
    line += added - (edit.end.line - edit.begin.line);
  }
  return {line, line};
}

}  // namespace corosize
