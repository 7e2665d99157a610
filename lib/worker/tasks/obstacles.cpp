#include "worker/tasks/obstacles.h"

#include <clang/AST/Attr.h>

#include "worker/tasks/promise.h"

namespace corosize {

using namespace clang;

/// To say that a type lacks the attribute is to suggest it, which corrupts memory if a frame can outlive its task.
Reason Obstacles::lacksAttribute(const FunctionDecl& coroutine, Code ifSafe, Code ifNot) {
  const auto [at, isNew] = outliving_.try_emplace(coroutine.getReturnType()->getAsCXXRecordDecl());
  if (isNew) at->second = whyFrameMayOutliveTask(coroutine, callees_);
  return at->second.empty() ? ifSafe : because(ifNot, at->second);
}

Reason Obstacles::at(const Expr& site, const FunctionDecl& callee, const FunctionDecl& caller,
                     const Ownership& ownership) {
  const FunctionDecl* definition = callee.getDefinition();
  if (!definition) return Code::DefinedElsewhere;
  if (ownership.until == Ownership::kForever) return Code::TaskIsReturned;
  // One that is stored and then run by other means than an await, as a generator is.
  if (ownership.awaits.empty() || (ownership.stored && ownership.started)) return Code::NotInlined;
  if (!coroutineBodyOf(*definition)) return Code::ThroughPlainFunction;
  if (isa<CallExpr>(site) && cast<CallExpr>(site).isCoroElideSafe()) return Code::OptimiserDeclined;
  if (ownership.stored || ownership.started) return Code::NotAwaitedAtOnce;
  const CXXRecordDecl* task = site.getType()->getAsCXXRecordDecl();
  if (!task || !task->hasAttr<CoroAwaitElidableAttr>())
    return lacksAttribute(*definition, Code::TaskNotElidable, Code::UnsafeToElide);
  if (!invocationOf(site)->named) return Code::ThroughPointer;
  // Clang does not look through parentheses or `?:`.
  if (const CXXRecordDecl* own = caller.getReturnType()->getAsCXXRecordDecl();
      own && own->hasAttr<CoroAwaitElidableAttr>())
    return Code::NotAwaitedAtOnce;
  return lacksAttribute(caller, Code::CallerNotElidable, Code::CallerUnsafeToElide);
}

}  // namespace corosize
