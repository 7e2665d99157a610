// What a function does with one of its arguments: the part of callees.h that follows uses.
#include <clang/AST/ExprCXX.h>

#include "worker/uses/callees.h"

namespace corosize {

using namespace clang;

namespace {

/// The parameter of `definition` that gets argument `index` of the call. Null for the object, and for `...`.
const ParmVarDecl* parameterFor(const Invocation& call, unsigned index, const FunctionDecl& definition) {
  const unsigned number = index - call.hasObject;
  return number < definition.getNumParams() ? definition.getParamDecl(number) : nullptr;
}

}  // namespace

Answer Callees::takesAway(const Invocation& call, const Expr* argument) {
  if (isListed(library.spawns, call.named)) return Answer::Yes;
  if (waits(call) == Answer::Yes) return Answer::No;
  const FunctionDecl* definition = call.callee ? call.callee->getDefinition() : nullptr;
  // With no body, only the signature speaks: a result may well be that of the task.
  if (!call.named || isErasedCall(*call.named)) return Answer::Perhaps;
  if (!definition) return call.named->getReturnType()->isVoidType() ? Answer::Yes : Answer::Perhaps;
  const unsigned index = llvm::find(call.arguments, argument) - call.arguments.begin();
  const auto* method = call.hasObject && index == 0 ? dyn_cast<CXXMethodDecl>(definition) : nullptr;
  if (method && method->isConst()) return Answer::No;
  const ParmVarDecl* parameter = parameterFor(call, index, *definition);
  if (isStandard(*definition) || definition->isDefaulted() || (!method && !parameter)) return Answer::Yes;
  return custodyOf(*definition, parameter);
}

Answer Callees::takesAway(const FunctionDecl& definition, const ParmVarDecl& parameter) {
  return waits({&definition, &definition}) == Answer::Yes ? Answer::No : custodyOf(definition, &parameter);
}

/// `holder` is a parameter or a local variable, or null for `this`.
Answer Callees::custodyOf(const FunctionDecl& definition, const ValueDecl* holder) {
  const Decl* key = holder ? holder : &definition;
  // While it is worked out, a function that hands the task to itself has not lost it.
  if (const auto [at, isNew] = custodies_.try_emplace(key, Answer::No); !isNew) return at->second;
  Answer custody = Answer::No;
  const Outline& outline = outlineOf(definition);
  for (const Stmt* stmt : outline.order()) {
    const auto* name = dyn_cast<DeclRefExpr>(stmt);
    if (holder ? name && name->getDecl() == holder : isa<CXXThisExpr>(stmt))
      custody = std::max(custody, custodyFrom(*cast<Expr>(stmt), definition));
  }
  return custodies_[key] = custody;
}

Answer Callees::custodyFrom(const Expr& task, const FunctionDecl& definition) {
  const Outline& outline = outlineOf(definition);
  const auto leavesAt = [&](const Use& use, Answer leaves = Answer::Yes) {
    const bool mayWait = leaves == Answer::Yes && use.user && llvm::any_of(outline.order(), [&](const Stmt* stmt) {
                           return outline[stmt].end > outline[use.user].end && waits(*stmt) != Answer::No;
                         });
    return mayWait ? Answer::Perhaps : leaves;
  };
  // Once it is `moved`, what is used is a new object that holds the task.
  bool moved = false;
  for (Use use = useOf(task, outline);; use = useOf(*cast<Expr>(use.user), outline)) {
    if (use.kind == Use::Awaited || !(moved || use.canChange())) return Answer::No;
    switch (use.kind) {
      case Use::Bound:
        if (use.variable->hasLocalStorage()) return custodyOf(definition, use.variable);
        [[fallthrough]];
      case Use::Stored:
      case Use::Returned: return moved ? leavesAt(use) : Answer::No;
      case Use::Enclosed:
        if (!isa<CXXNewExpr, LambdaExpr>(use.user)) continue;
        [[fallthrough]];
      case Use::Written: return leavesAt(use);
      case Use::Unknown: return Answer::Perhaps;
      case Use::Passed: break;
      default: return Answer::No;
    }
    const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(use.call.named);
    if (constructor && constructor->isCopyOrMoveConstructor()) {
      if (constructor->isTrivial() && !moved) return Answer::No;  // A copy of its handle.
    } else if (!use.call.callee || !coroutineBodyOf(*use.call.callee)) {
      return leavesAt(use, takesAway(use.call, use.expr));
    } else if (!cast<Expr>(use.user)->getType().isDestructedType()) {
      return leavesAt(use);  // A coroutine that nothing owns is a root.
    }
    moved = true;
  }
}

bool Callees::changes(const Use& use) {
  if (!use.canChange()) return false;
  const FunctionDecl* definition =
      use.kind == Use::Passed && use.call.callee ? use.call.callee->getDefinition() : nullptr;
  const ParmVarDecl* parameter = definition ? parameterFor(use.call, use.index, *definition) : nullptr;
  if (!parameter || !parameter->getType()->isReferenceType() || definition->isDefaulted() || isIdentity(definition))
    return true;
  if (const auto [at, isNew] = changed_.try_emplace(parameter, true); !isNew) return at->second;
  const Outline& outline = outlineOf(*definition);
  const bool does =
      llvm::any_of(outline.usesOf(parameter), [&](const Expr* name) { return changes(useOf(*name, outline)); });
  return changed_[parameter] = does;
}

}  // namespace corosize
