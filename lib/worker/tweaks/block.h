// The statements of one pair of braces, with their places in the text.
#pragma once

#include <llvm/Support/Error.h>

#include "worker/tweaks/subject.h"

namespace corosize {

struct Block {
  const clang::CompoundStmt* stmt = nullptr;
  std::vector<const clang::Stmt*> statements;  ///< Without the labels in front of them.
  std::vector<Span> spans;
  Span whole;

  /// The statement that `offset` lies in, or the next one; the number of statements if there is none.
  unsigned indexAt(unsigned offset) const;
  bool isLabelled(unsigned index) const { return stmt->body_begin()[index] != statements[index]; }
};

/// The statements from `first` up to, but without, `end`.
struct Range {
  const Block& block;
  unsigned first = 0;
  unsigned end = 0;

  llvm::ArrayRef<const clang::Stmt*> statements() const {
    return llvm::ArrayRef(block.statements).slice(first, end - first);
  }
  Span span() const { return {block.spans[first].begin, block.spans[end - 1].end}; }
  bool suspends() const { return llvm::any_of(statements(), containsSuspension); }

  /// What its statements declare in the block's own scope.
  std::vector<const clang::Decl*> declarations() const;
};

/// It is an error if macros hide where its statements start and end.
llvm::Expected<Block> blockOf(const clang::CompoundStmt& stmt, const Subject& subject);

/// The innermost block around `stmt`.
llvm::Expected<Block> blockAround(const clang::Stmt& stmt, const Subject& subject);

/// An error if a jump can enter one of the statements, at any depth.
llvm::Error requireNoLabel(const Range& range, const Subject& subject);

/// An error if control can enter the range other than at its start, or if it holds a preprocessor directive.
llvm::Error requireSingleEntry(const Range& range, const Subject& subject);

/// The `break`, `continue`, `goto` and `co_return` statements that leave the range.
std::vector<const clang::Stmt*> exitsOf(const Range& range);

}  // namespace corosize
