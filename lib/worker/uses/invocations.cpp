#include "worker/uses/invocations.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace corosize {

using namespace clang;

namespace {

void invoke(const FunctionDecl* function, InvocationVisitor visit) {
  if (function) visit({function, function});
}

void declare(const VarDecl& variable, InvocationVisitor visit, CodeVisitor hidden) {
  if (variable.hasLocalStorage()) invoke(destructorOf(variable.getType()), visit);
  if (const auto* cleanup = variable.getAttr<CleanupAttr>()) invoke(cleanup->getFunctionDecl(), visit);
  if (variable.isExceptionVariable()) hidden(variable.getInit());
  if (const auto* bindings = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl* binding : bindings->flat_bindings())
      if (const VarDecl* holder = binding->getHoldingVar()) hidden(holder->getInit());
}

}  // namespace

void forEachInvocation(const Stmt& stmt, InvocationVisitor visit, CodeVisitor hidden) {
  if (const auto call = invocationOf(stmt)) {
    if (call->named || !isa<CXXPseudoDestructorExpr>(cast<CallExpr>(stmt).getCallee()->IgnoreParens())) visit(*call);
  } else if (const auto* await = dyn_cast<CoroutineSuspendExpr>(&stmt)) {
    for (const Expr* step : {await->getReadyExpr(), await->getSuspendExpr(), await->getResumeExpr()}) hidden(step);
  } else if (const auto* body = dyn_cast<CoroutineBodyStmt>(&stmt)) {
    llvm::for_each(body->childrenExclBody(), hidden);
  } else if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(&stmt)) {
    invoke(destructorOf(temporary->getType()), visit);
  } else if (const auto* thrown = dyn_cast<CXXThrowExpr>(&stmt); thrown && thrown->getSubExpr()) {
    invoke(destructorOf(thrown->getSubExpr()->getType()), visit);
  } else if (const auto* handler = dyn_cast<CXXCatchStmt>(&stmt); handler && handler->getExceptionDecl()) {
    declare(*handler->getExceptionDecl(), visit, hidden);
  } else if (const auto* creation = dyn_cast<CXXNewExpr>(&stmt)) {
    invoke(creation->getOperatorNew(), visit);
    invoke(creation->getOperatorDelete(), visit);
  } else if (const auto* deletion = dyn_cast<CXXDeleteExpr>(&stmt)) {
    invoke(deletion->getOperatorDelete(), visit);
    if (const CXXDestructorDecl* destructor = destructorOf(deletion->getDestroyedType()))
      visit({destructor->isVirtual() && !destructor->getParent()->isEffectivelyFinal() ? nullptr : destructor,
             destructor});
  } else if (const auto* declaration = dyn_cast<DeclStmt>(&stmt)) {
    for (const Decl* decl : declaration->decls())
      if (const auto* variable = dyn_cast<VarDecl>(decl)) declare(*variable, visit, hidden);
  } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&stmt)) {
    invoke(inherited->getConstructor(), visit);
  }
}

void forEachInvocation(const FunctionDecl& definition, InvocationVisitor visit, CodeVisitor code) {
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&definition))
    for (const CXXCtorInitializer* initializer : constructor->inits()) code(initializer->getInit());
  code(definition.getBody());
  const auto* method = dyn_cast<CXXMethodDecl>(&definition);
  if (method && method->isLambdaStaticInvoker()) invoke(method->getParent()->getLambdaCallOperator(), visit);
  if (!isa<CXXDestructorDecl>(definition)) return;
  for (const FieldDecl* field : method->getParent()->fields()) invoke(destructorOf(field->getType()), visit);
  for (const CXXBaseSpecifier& base : method->getParent()->bases()) invoke(destructorOf(base.getType()), visit);
}

const CXXDestructorDecl* destructorOf(QualType type) {
  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record && record->hasDefinition() && !record->hasTrivialDestructor() ? record->getDestructor() : nullptr;
}

}  // namespace corosize
