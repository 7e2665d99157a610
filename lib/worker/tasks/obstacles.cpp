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

/// In `co_await wrap(child())`, the parameter of `wrap`, if the child is shown to end with that await.
const ParmVarDecl* Obstacles::awaitingParameter(const Expr& site, const FunctionDecl& caller,
                                                const Ownership& ownership) {
  const Use use = useOf(site, callees_.outlineOf(caller));
  const FunctionDecl* taker = use.kind == Use::Passed && use.call.callee ? use.call.callee->getDefinition() : nullptr;
  const unsigned number = use.index - use.call.hasObject;
  if (!taker || !coroutineBodyOf(*taker) || number >= taker->getNumParams() || ownership.hider ||
      !whyFrameMayOutliveTask(*taker, callees_).empty())
    return nullptr;
  const auto isAwaited = [&](const Stmt* await) {
    return withoutWrappers(cast<CoroutineSuspendExpr>(await)->getOperand()->IgnoreImplicit()) == use.user;
  };
  return llvm::any_of(ownership.awaits, isAwaited) && callees_.takesAway(use.call, use.expr) == Answer::No
             ? taker->getParamDecl(number)
             : nullptr;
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
  const ParmVarDecl* parameter = ownership.stored ? nullptr : awaitingParameter(site, caller, ownership);
  if (ownership.stored || (ownership.started && !parameter)) return Code::NotAwaitedAtOnce;
  const CXXRecordDecl* task = site.getType()->getAsCXXRecordDecl();
  if (!task || !task->hasAttr<CoroAwaitElidableAttr>())
    return lacksAttribute(*definition, Code::TaskNotElidable, Code::UnsafeToElide);
  if (!invocationOf(site)->named) return Code::ThroughPointer;
  // Clang does not look through parentheses or `?:`.
  if (const CXXRecordDecl* own = caller.getReturnType()->getAsCXXRecordDecl();
      !own || !own->hasAttr<CoroAwaitElidableAttr>())
    return lacksAttribute(caller, Code::CallerNotElidable, Code::CallerUnsafeToElide);
  if (!parameter || parameter->hasAttr<CoroAwaitElidableArgumentAttr>()) return Code::NotAwaitedAtOnce;
  return reason(Code::ArgumentNotElidable, identifierOf(cast<FunctionDecl>(parameter->getDeclContext())),
                parameter->getName());
}

}  // namespace corosize
