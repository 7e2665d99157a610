// The text of the file that defines a coroutine, and edits to it that follow its habits.
#pragma once

#include <clang/AST/Stmt.h>

#include <optional>

#include "model/edits.h"
#include "worker/frontend/naming.h"

namespace corosize {

/// Byte offsets into the file.
struct Span {
  unsigned begin = 0;
  unsigned end = 0;

  bool contains(unsigned offset) const { return begin <= offset && offset < end; }
  bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
};

class SourceText {
 public:
  SourceText(clang::SourceLocation inFile, const Naming& naming);

  llvm::StringRef whole() const { return code_; }
  llvm::StringRef operator[](Span span) const { return code_.slice(span.begin, span.end); }
  clang::SourceLocation at(unsigned offset) const { return start_.getLocWithOffset(static_cast<int>(offset)); }

  /// Where it is written, or where the macro that makes it is used. Nothing if that is in another file.
  std::optional<unsigned> offsetOf(clang::SourceLocation where) const;
  std::optional<unsigned> offsetOf(const Location& where) const;

  /// Nothing if a macro makes its first or last token.
  std::optional<Span> exactSpan(clang::SourceRange range) const;

  /// With its semicolon, and with the whole of any macro that it starts or ends in.
  std::optional<Span> statementSpan(const clang::Stmt& statement) const;

  /// The same for a declaration that is no statement.
  std::optional<Span> declarationSpan(clang::SourceRange range) const {
    return wholeSpan(range, /*hasSemicolon=*/true);
  }

  /// If no other code shares its first and last line: those lines, with a comment at the end and the line break.
  std::optional<Span> ownLines(Span span) const;

  /// `lines`, and the comment lines directly above.
  Span withCommentsAbove(Span lines) const;

  llvm::StringRef indentationAt(unsigned offset) const;
  llvm::StringRef newline() const { return code_.split('\n').first.ends_with("\r") ? "\r\n" : "\n"; }

  /// Each line that is not empty, with `from` at its start replaced by `to`. Text in which a token may run over
  /// a line's end is left as it is.
  static std::string reindent(llvm::StringRef lines, llvm::StringRef from, llvm::StringRef to);

  Edit edit(Span span, std::string replacement) const;

  /// The text of `span`, with edits that lie inside it applied.
  std::string edited(Span span, std::vector<Edit> edits) const;

 private:
  std::optional<Span> wholeSpan(clang::SourceRange range, bool hasSemicolon) const;

  const Naming& naming_;
  clang::SourceLocation start_;
  llvm::StringRef code_;
};

}  // namespace corosize
