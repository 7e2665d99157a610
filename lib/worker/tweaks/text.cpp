#include "worker/tweaks/text.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace corosize {

using namespace clang;

SourceText::SourceText(SourceLocation inFile, const Naming& naming) : naming_(naming) {
  const SourceManager& sources = naming.ast().getSourceManager();
  const FileID file = sources.getFileID(sources.getExpansionLoc(inFile));
  start_ = sources.getLocForStartOfFile(file);
  code_ = sources.getBufferData(file);
}

std::optional<unsigned> SourceText::offsetOf(SourceLocation where) const {
  const SourceManager& sources = naming_.ast().getSourceManager();
  if (where.isInvalid()) return std::nullopt;
  const auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(where));
  return file == sources.getFileID(start_) ? std::optional(offset) : std::nullopt;
}

std::optional<unsigned> SourceText::offsetOf(const Location& where) const {
  const SourceManager& sources = naming_.ast().getSourceManager();
  if (where.line == 0 || where.file != naming_.locate(start_).file) return std::nullopt;
  return offsetOf(sources.translateLineCol(sources.getFileID(start_), where.line, std::max(where.column, 1U)));
}

std::optional<Span> SourceText::exactSpan(SourceRange range) const {
  const auto begin = offsetOf(range.getBegin());
  const auto last = offsetOf(range.getEnd());
  if (!begin || !last || *last < *begin || range.getBegin().isMacroID() || range.getEnd().isMacroID())
    return std::nullopt;
  return Span{*begin, *last + Lexer::MeasureTokenLength(range.getEnd(), naming_.ast().getSourceManager(),
                                                        naming_.ast().getLangOpts())};
}

std::optional<Span> SourceText::statementSpan(const Stmt& statement) const {
  return wholeSpan(statement.getSourceRange(), /*hasSemicolon=*/!isa<CompoundStmt>(statement));
}

std::optional<Span> SourceText::wholeSpan(SourceRange range, bool hasSemicolon) const {
  const SourceManager& sources = naming_.ast().getSourceManager();
  range = sources.getExpansionRange(range).getAsRange();
  std::optional<Span> span = exactSpan(range);
  if (!span) return span;
  // The range of a declaration or of an attributed statement may leave out the attributes in front.
  while (code_.take_front(span->begin).rtrim().ends_with("]]") ||
         code_.take_front(span->begin).rtrim().ends_with(")")) {
    const llvm::StringRef before = code_.take_front(span->begin).rtrim();
    const std::size_t opener = before.ends_with("]]") ? before.rfind("[[") : before.rfind("alignas");
    if (opener == llvm::StringRef::npos || before.substr(opener).find_first_of(";{}/\n") != llvm::StringRef::npos)
      break;
    span->begin = opener;
  }
  if (code_[span->end - 1] == ';' || !hasSemicolon) return span;
  if (const auto next = Lexer::findNextToken(range.getEnd(), sources, naming_.ast().getLangOpts());
      next && next->is(tok::semi))
    span->end = sources.getFileOffset(next->getEndLoc());
  return span;
}

std::optional<Span> SourceText::ownLines(Span span) const {
  const unsigned begin = code_.rfind('\n', span.begin) + 1;
  const std::size_t lineBreak = code_.find('\n', span.end);
  if (lineBreak == llvm::StringRef::npos || !code_.slice(begin, span.begin).trim().empty()) return std::nullopt;
  const llvm::StringRef rest = code_.slice(span.end, lineBreak).trim();
  const bool isComment = (rest.starts_with("//") && !rest.ends_with("\\")) ||
                         (rest.starts_with("/*") && rest.find("*/", 2) == rest.size() - 2);
  return rest.empty() || isComment ? std::optional(Span{begin, static_cast<unsigned>(lineBreak + 1)}) : std::nullopt;
}

Span SourceText::withCommentsAbove(Span lines) const {
  while (lines.begin > 0) {
    const unsigned above = code_.rfind('\n', lines.begin - 1) + 1;
    const llvm::StringRef line = code_.slice(above, lines.begin);
    if (!line.ltrim().starts_with("//") || line.contains("*/")) break;
    lines.begin = above;
  }
  return lines;
}

llvm::StringRef SourceText::indentationAt(unsigned offset) const {
  return code_.substr(code_.rfind('\n', offset) + 1).take_while([](char c) { return c == ' ' || c == '\t'; });
}

std::string SourceText::reindent(llvm::StringRef lines, llvm::StringRef from, llvm::StringRef to) {
  if (lines.contains("R\"") || lines.contains("\\\n") || lines.contains("\\\r")) return lines.str();
  std::string result;
  while (!lines.empty()) {
    llvm::StringRef line = lines.take_front(std::min(lines.find('\n'), lines.size() - 1) + 1);
    lines = lines.drop_front(line.size());
    if (!line.trim().empty() && line.consume_front(from)) result += to;
    result += line;
  }
  return result;
}

Edit SourceText::edit(Span span, std::string replacement) const {
  return {naming_.locate(at(span.begin)), naming_.locate(at(span.end)), span.begin,
          span.end - span.begin,          (*this)[span].str(),          std::move(replacement)};
}

std::string SourceText::edited(Span span, std::vector<Edit> edits) const {
  normalize(edits);
  return applyEdits((*this)[span], edits, span.begin);
}

}  // namespace corosize
