#include "worker/tasks/callables.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SetVector.h>

namespace corosize {

using namespace clang;

namespace {

constexpr unsigned kMaxDepth = 8;

bool isOnlyRead(const ValueDecl& variable, const Outline& outline, Callees& callees) {
  const QualType type = variable.getType().getNonReferenceType();
  if (type.isVolatileQualified()) return false;
  if (type->isFunctionType() || type.isConstQualified()) return true;
  return (isa<ParmVarDecl>(variable) || outline.declarationOf(&variable)) &&
         llvm::none_of(outline.usesOf(&variable),
                       [&](const Expr* name) { return callees.changes(useOf(*name, outline)); });
}

/// What gives `value` its function, one step back; null if it is a name, or is not known.
const Expr* sourceOf(const Expr& value) {
  if (const auto* unary = dyn_cast<UnaryOperator>(&value)) {
    const Expr* operand = unary->getSubExpr();
    const bool isFunction = value.getType()->isFunctionType() || operand->getType()->isFunctionType() ||
                            value.getType()->isMemberFunctionPointerType();
    return isFunction || unary->getOpcode() == UO_Plus ? operand : nullptr;
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(&value))
    return binary->isPtrMemOp() && value.hasPlaceholderType() ? binary->getRHS() : nullptr;
  if (const auto call = invocationOf(value)) return isIdentity(call->named) ? call->arguments.front() : nullptr;
  const Children children = evaluatedChildren(value);
  return isa<ParenExpr, CastExpr, FullExpr, MaterializeTemporaryExpr, SubstNonTypeTemplateParmExpr, CXXDefaultArgExpr,
             InitListExpr>(value) &&
                 children.size() == 1
             ? dyn_cast<Expr>(children.front())
             : nullptr;
}

Target follow(const Expr* value, const Outline& outline, Callees& callees, unsigned depth) {
  while (const Expr* source = sourceOf(*value)) value = source;
  if (const auto* conversion = dyn_cast<CXXMemberCallExpr>(value)) {
    const auto* method = dyn_cast_or_null<CXXConversionDecl>(conversion->getMethodDecl());
    const bool isPlainLambda = method && method->getParent()->isLambda() && !method->getParent()->isGenericLambda();
    return {isPlainLambda ? method->getParent()->getLambdaCallOperator() : nullptr};
  }
  const auto* name = dyn_cast<DeclRefExpr>(value);
  if (!name || name->refersToEnclosingVariableOrCapture() || depth == kMaxDepth) return {};
  if (const auto* method = dyn_cast<CXXMethodDecl>(name->getDecl()); method && method->isVirtual()) return {};
  if (const auto* function = dyn_cast<FunctionDecl>(name->getDecl())) return {function};
  const auto* variable = dyn_cast<VarDecl>(name->getDecl());
  if (!variable || !isOnlyRead(*variable, outline, callees)) return {};
  if (const auto* parameter = dyn_cast<ParmVarDecl>(variable))
    return {.parameter = parameter->getFunctionScopeIndex() + 1};
  return variable->getInit() ? follow(variable->getInit(), outline, callees, depth + 1) : Target();
}

/// What is called, whether it is passed by value, by reference or by pointer.
const Type* essenceOf(QualType type) {
  type = type.getNonReferenceType().getCanonicalType();
  return (type->isPointerType() ? type->getPointeeType() : type).getTypePtr();
}

bool wraps(QualType type, const Type* callable) {
  const CXXRecordDecl* record = essenceOf(type)->getAsCXXRecordDecl();
  return record && record->hasDefinition() && llvm::any_of(record->fields(), [&](const FieldDecl* field) {
           return essenceOf(field->getType()) == callable;
         });
}

}  // namespace

Target targetOf(const Expr& value, const Outline& outline, Callees& callees) {
  return follow(&value, outline, callees, 0);
}

bool pointsToTaskMaker(QualType type, TaskTypes& tasks) {
  const QualType target = type->getPointeeType().isNull() ? type : type->getPointeeType();
  const auto* function = target->getAs<FunctionType>();
  return function && tasks.canOwn(function->getReturnType());
}

std::vector<const FunctionDecl*> taskMakingOperators(QualType type, TaskTypes& tasks) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return {};
  std::vector<const FunctionDecl*> operators;
  for (const NamedDecl* found :
       record->getDefinition()->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call))) {
    if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(found))
      llvm::append_range(operators, pattern->specializations());
    if (const auto* function = dyn_cast<FunctionDecl>(found)) operators.push_back(function);
  }
  std::erase_if(operators, [&](const FunctionDecl* function) {
    return !function->isUsed() || !tasks.canOwn(function->getReturnType());
  });
  return operators;
}

bool seesToCallable(const FunctionDecl& definition, QualType callable, TaskTypes& tasks) {
  const Type* essence = essenceOf(callable);
  llvm::SetVector<const FunctionDecl*> reached;
  reached.insert(&definition);
  bool sees = false;
  const auto visit = [&](const Stmt& stmt) {
    const auto* expr = dyn_cast<CallExpr>(&stmt);
    if (!expr || !expr->isPRValue() || !tasks.canOwn(expr->getType())) return;
    const Invocation call = *invocationOf(stmt);
    if (!call.named) {
      const auto* member = dyn_cast<BinaryOperator>(expr->getCallee()->IgnoreParens());
      sees = sees || essenceOf((member ? member->getRHS() : expr->getCallee())->getType()) == essence;
      return;
    }
    const FunctionDecl* body = call.callee ? call.callee->getDefinition() : nullptr;
    for (const auto [index, argument] : llvm::enumerate(call.arguments)) {
      if (essenceOf(argument->getType()) != essence)
        sees =
            sees || (wraps(argument->getType(), essence) && !taskMakingOperators(argument->getType(), tasks).empty());
      else if ((index == 0 && call.hasObject) || !body || coroutineBodyOf(*body) || !body->isTemplateInstantiation())
        sees = true;
      else
        reached.insert(body);
    }
  };
  for (std::size_t next = 0; next < reached.size() && !sees; ++next) forEachEvaluated(reached[next]->getBody(), visit);
  return sees;
}

}  // namespace corosize
