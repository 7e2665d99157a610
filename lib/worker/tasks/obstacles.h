// What in the source keeps a call's frame from being elided?
//
// Clang has two ways. An await of a type with [[clang::coro_await_elidable]] puts the child into its parent's frame.
// Any other frame goes if its coroutine's start is inlined, and the frame is then seen to be destroyed.
#pragma once

#include "model/reason.h"
#include "project/library.h"
#include "worker/frontend/naming.h"
#include "worker/tasks/ownership.h"

namespace corosize {

class Obstacles {
 public:
  explicit Obstacles(Callees& callees) : callees_(callees) {}

  /// Where the source has none, it is Code::OptimiserDeclined for the first way and Code::NotInlined for the second.
  /// applyElisions() refines these.
  Reason at(const clang::Expr& site, const clang::FunctionDecl& callee, const clang::FunctionDecl& caller,
            const Ownership& ownership);

 private:
  const clang::ParmVarDecl* awaitingParameter(const clang::Expr& site, const clang::FunctionDecl& caller,
                                              const Ownership& ownership);
  Reason lacksAttribute(const clang::FunctionDecl& coroutine, Code ifSafe, Code ifNot);

  Callees& callees_;
  llvm::DenseMap<const clang::CXXRecordDecl*, Reason> outliving_;
};

}  // namespace corosize
