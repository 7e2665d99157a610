// Clang's dependency scanner will not do: it leaves out a condition that guards no other directive.
#include "worker/frontend/directives.h"

#include <clang/Lex/Preprocessor.h>

#include "worker/frontend/words.h"

namespace corosize {

using namespace clang;

namespace {

struct Line {
  unsigned offset;
  llvm::SmallVector<llvm::StringRef, 4> words;  ///< Its identifiers: "define", the macro's name, and so on.
  llvm::SmallVector<llvm::StringRef, 4> names;  ///< What the code seems to declare, from here to the next directive.
};

/// Whether a name after this token, or after it and a qualifier, is being declared: `int n`, `T* Class::run`.
bool endsType(const Token& token) {
  if (token.isOneOf(tok::star, tok::amp, tok::ampamp, tok::greater, tok::greatergreater)) return true;
  return token.is(tok::raw_identifier) &&
         !llvm::is_contained({"return", "else", "do", "co_await", "co_return", "co_yield", "throw", "new", "delete"},
                             token.getRawIdentifier());
}

std::vector<Line> linesOf(FileID file, const Preprocessor& preprocessor) {
  const SourceManager& sources = preprocessor.getSourceManager();
  std::vector<Line> lines;
  bool isDirective = false;
  bool followsType = false;
  bool wasDeclared = false;
  forEachToken(preprocessor, sources.getLocForStartOfFile(file), ~0U, [&](const Token& token) {
    if (token.isAtStartOfLine()) isDirective = token.is(tok::hash);
    if (isDirective && token.isAtStartOfLine()) lines.push_back({sources.getFileOffset(token.getLocation())});
    if (token.is(tok::raw_identifier) && (isDirective || followsType) && !lines.empty())
      (isDirective ? lines.back().words : lines.back().names).push_back(token.getRawIdentifier());
    const bool goesOn = token.is(tok::coloncolon) && wasDeclared;
    wasDeclared = followsType && token.is(tok::raw_identifier);
    followsType = !isDirective && (goesOn || endsType(token));
  });
  for (Line& line : lines) line.words.resize(std::max<std::size_t>(line.words.size(), 1));
  return lines;
}

/// `#ifndef NAME` and `#define NAME` at the start. Its #endif must also be the last directive.
const Line* guardOf(llvm::ArrayRef<Line> lines) {
  lines = lines.drop_while([](const Line& line) { return line.words[0] == "pragma"; });
  const bool guards = lines.size() > 2 && lines[0].words[0].starts_with("if") && lines[1].words[0] == "define" &&
                      lines[1].words.size() == 2 && lines[0].words.back() == lines[1].words[1];
  return guards ? lines.data() : nullptr;
}

bool endsArm(const Line& line) { return line.words[0].starts_with("el") || line.words[0] == "endif"; }

llvm::StringRef askedBy(const Line& condition) {
  const bool asksOne = condition.words.size() == 2 || (condition.words.size() == 3 && condition.words[1] == "defined");
  return asksOne ? condition.words.back() : "";
}

}  // namespace

Directives readDirectives(FileID file, const Preprocessor& preprocessor) {
  struct Open {
    const Line* start;
    unsigned arm;
    std::vector<llvm::StringRef> names;
  };
  const std::vector<Line> lines = linesOf(file, preprocessor);
  const Line* guard = guardOf(lines);
  Directives found;
  std::vector<Open> open;
  for (const Line& line : lines) {
    const llvm::StringRef kind = line.words[0];
    if (kind == "define" && line.words.size() > 1)
      found.defines.push_back(
          {line.offset,
           line.words[1],
           {line.words.begin() + 2, line.words.end()},
           open.empty() ? "" : askedBy(*open.back().start),
           !open.empty() && (&line - 1)->offset == open.back().arm && &line != &lines.back() && endsArm(*(&line + 1))});
    if (kind.starts_with("if")) open.push_back({&line, line.offset});
    if (!open.empty() && endsArm(line)) {
      Open& inner = open.back();
      const bool isGuard = inner.start == guard && inner.arm == guard->offset && &line == &lines.back();
      for (const llvm::StringRef name : std::exchange(inner.names, {}))
        if (!isGuard) found.declared[name].emplace_back(inner.arm, line.offset);
      inner.arm = line.offset;
      if (kind == "endif" && !isGuard) found.conditions.emplace_back(inner.start->offset, line.offset);
      if (kind == "endif") open.pop_back();
    }
    if (!open.empty()) llvm::append_range(open.back().names, line.names);
  }
  return found;
}

}  // namespace corosize
