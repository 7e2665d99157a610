// Does a condition test something that a loop moves on? Then the loop is taken to bring about either outcome.
//
//   while (parser.next()) ...                 yes: the call may change `parser`
//   if (++turns % 64 == 0) ...                yes
//   while (!stop.load()) ...                  no: it waits for someone else
//   while (auto item = queue.try_receive())   no: others refill it
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "worker/frontend/outline.h"

namespace corosize {

class Progress {
 public:
  Progress(const clang::Stmt& loop, const Outline& outline);

  bool advances(const clang::Stmt* condition);

 private:
  bool advances(const clang::ValueDecl* variable);
  bool mayChange(const clang::Expr& object) const;
  bool isInLoop(const clang::Stmt* stmt) const;

  const clang::Stmt& loop_;
  const Outline& outline_;
  bool changesThis_ = false;
  llvm::DenseSet<const clang::ValueDecl*> touched_;  ///< Declared in the loop, and changed after that.
  llvm::DenseMap<const clang::ValueDecl*, bool> known_;
};

}  // namespace corosize
