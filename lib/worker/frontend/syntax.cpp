#include "worker/frontend/syntax.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/Basic/Builtins.h>

namespace corosize {

using namespace clang;

namespace {

Children childrenInOrder(const Stmt& stmt) {
  if (const auto* await = dyn_cast<CoroutineSuspendExpr>(&stmt)) return {await->getCommonExpr()};
  if (const auto* exit = dyn_cast<CoreturnStmt>(&stmt)) {
    // A value is the argument of return_value(), and so part of the promise call.
    const auto* call =
        dyn_cast_or_null<CallExpr>(exit->getPromiseCall() ? exit->getPromiseCall()->IgnoreImplicit() : nullptr);
    if (call && call->getNumArgs() > 0 && exit->getOperand() && !exit->getOperand()->getType()->isVoidType())
      return {exit->getPromiseCall()};
    return {exit->getOperand(), exit->getPromiseCall()};
  }
  if (const auto* lambda = dyn_cast<LambdaExpr>(&stmt))
    return {lambda->capture_init_begin(), lambda->capture_init_end()};
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&stmt)) return {argument->getExpr()};
  if (const auto* initializer = dyn_cast<CXXDefaultInitExpr>(&stmt)) return {initializer->getExpr()};
  if (const auto* choice = dyn_cast<ChooseExpr>(&stmt)) return {choice->getChosenSubExpr()};
  if (const auto* choice = dyn_cast<GenericSelectionExpr>(&stmt)) return {choice->getResultExpr()};
  if (const auto* copy = dyn_cast<ArrayInitLoopExpr>(&stmt))
    return {copy->getCommonExpr()->getSourceExpr(), copy->getSubExpr()};
  if (const auto* typeId = dyn_cast<CXXTypeidExpr>(&stmt); typeId && !typeId->isPotentiallyEvaluated()) return {};
  if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(stmt)) return {};
  if (const auto* declaration = dyn_cast<DeclStmt>(&stmt)) {
    Children initializers;
    for (const Decl* decl : declaration->decls())
      if (const auto* variable = dyn_cast<VarDecl>(decl)) initializers.push_back(variable->getInit());
    return initializers;
  }
  if (const auto* branch = dyn_cast<IfStmt>(&stmt); branch && branch->isConstexpr())
    if (const auto* condition = dyn_cast<ConstantExpr>(branch->getCond()); condition && condition->hasAPValueResult())
      return {branch->getInit(), branch->getConditionVariableDeclStmt(),
              condition->getResultAsAPSInt().getBoolValue() ? branch->getThen() : branch->getElse()};

  Children children(stmt.child_begin(), stmt.child_end());
  if (const auto* list = dyn_cast<InitListExpr>(&stmt)) children.push_back(list->getArrayFiller());
  const auto* binary = dyn_cast<BinaryOperator>(&stmt);
  const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(&stmt);
  if ((binary && binary->isAssignmentOp()) || (overloaded && overloaded->isAssignmentOp()))
    std::reverse(children.begin(), children.end());
  return children;
}

/// The function that a call through a constexpr pointer reaches.
const FunctionDecl* constantTarget(const CallExpr& call) {
  const auto* pointer = dyn_cast_or_null<VarDecl>(call.getCalleeDecl());
  const APValue* value =
      pointer && pointer->isConstexpr() && pointer->hasInit() ? pointer->getEvaluatedValue() : nullptr;
  return value && value->isLValue()
             ? dyn_cast_or_null<FunctionDecl>(value->getLValueBase().dyn_cast<const ValueDecl*>())
             : nullptr;
}

llvm::StringRef outermostNamespaceOf(const Decl* decl) {
  llvm::StringRef outermost;
  for (const DeclContext* scope = decl ? decl->getDeclContext() : nullptr; scope; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) outermost = space->getName();
  return outermost;
}

}  // namespace

Children evaluatedChildren(const Stmt& stmt) {
  Children children = childrenInOrder(stmt);
  llvm::erase(children, nullptr);
  return children;
}

void forEachEvaluated(const Stmt* stmt, llvm::function_ref<void(const Stmt&)> visit) {
  if (!stmt) return;
  visit(*stmt);
  for (const Stmt* child : evaluatedChildren(*stmt)) forEachEvaluated(child, visit);
}

bool containsSuspension(const Stmt* stmt) {
  return stmt && (isa<CoroutineSuspendExpr>(stmt) || llvm::any_of(evaluatedChildren(*stmt), containsSuspension));
}

bool isLoop(const Stmt& stmt) { return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(stmt); }

const CoroutineBodyStmt* coroutineBodyOf(const FunctionDecl& function) {
  return dyn_cast_or_null<CoroutineBodyStmt>(function.getBody());
}

const Stmt* writtenBodyOf(const FunctionDecl& function) {
  const CoroutineBodyStmt* coroutine = coroutineBodyOf(function);
  if (!coroutine) return function.getBody();
  // Clang puts a coroutine's function-try-block into braces that are nowhere in the text.
  const CompoundStmt* braces = coroutine->getBody();
  return braces->getLBracLoc().isInvalid() && braces->size() == 1 ? braces->body_front() : braces;
}

const Expr* withoutWrappers(const Expr* expr) {
  while (expr) {
    expr = expr->IgnoreParens();
    const auto* cast = dyn_cast<CastExpr>(expr);
    if (isa<FullExpr, CXXBindTemporaryExpr, CXXDefaultArgExpr, CXXDefaultInitExpr>(expr) ||
        (isa<InitListExpr>(expr) && dyn_cast<InitListExpr>(expr)->isTransparent()) ||
        (cast &&
         llvm::is_contained({CK_NoOp, CK_ConstructorConversion, CK_UserDefinedConversion}, cast->getCastKind())))
      expr = dyn_cast<Expr>(evaluatedChildren(*expr).front());
    else
      break;
  }
  return expr;
}

std::optional<Invocation> invocationOf(const Stmt& stmt) {
  Invocation call;
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&stmt)) {
    call.callee = call.named = construction->getConstructor();
    call.hasObject = true;
    call.arguments.push_back(nullptr);
    call.arguments.append(construction->arg_begin(), construction->arg_end());
    return call;
  }
  const auto* expr = dyn_cast<CallExpr>(&stmt);
  if (!expr) return std::nullopt;
  call.callee = call.named = expr->getDirectCallee() ? expr->getDirectCallee() : constantTarget(*expr);
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call.named);
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(expr); member && member->getImplicitObjectArgument())
    call.arguments.push_back(member->getImplicitObjectArgument());
  call.hasObject = !call.arguments.empty() ||
                   (isa<CXXOperatorCallExpr>(expr) && method && !method->isExplicitObjectMemberFunction());
  call.arguments.append(expr->arg_begin(), expr->arg_end());
  const auto* access = dyn_cast<MemberExpr>(expr->getCallee()->IgnoreParens());
  if (method && method->isVirtual() && call.hasObject && !(access && access->hasQualifier()))
    call.callee = method->getDevirtualizedMethod(call.arguments.front(), /*IsAppleKext=*/false);
  return call;
}

bool startsBlank(const VarDecl* variable) {
  if (!variable || isa<ParmVarDecl>(variable) || variable->isExceptionVariable()) return false;
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable->getInit());
  return !variable->getInit() ||
         (construction && construction->getNumArgs() == 0 && construction->getConstructor()->isTrivial() &&
          !construction->requiresZeroInitialization());
}

bool isIdentity(const FunctionDecl* function) {
  return function && function->isInStdNamespace() && function->getNumParams() == 1 &&
         llvm::is_contained(
             {"move", "forward", "forward_like", "move_if_noexcept", "as_const", "addressof", "__addressof", "launder"},
             identifierOf(function));
}

bool isStandard(const Decl& decl) { return llvm::is_contained({"std", "__gnu_cxx"}, outermostNamespaceOf(&decl)); }

bool isInRuntime(const Decl* decl) { return outermostNamespaceOf(decl) == "corosize"; }

bool callsRuntime(const Stmt& stmt, llvm::StringRef function) {
  const auto* call = dyn_cast<CallExpr>(&stmt);
  return call && isInRuntime(call->getDirectCallee()) && identifierOf(call->getDirectCallee()) == function;
}

llvm::StringRef identifierOf(const NamedDecl* decl) { return decl && decl->getIdentifier() ? decl->getName() : ""; }

const CoroutineSuspendExpr& implicitAwait(const Stmt* stmt) {
  return *cast<CoroutineSuspendExpr>(cast<Expr>(stmt)->IgnoreImplicit());
}

bool isKnownKind(const Stmt& stmt) {
  const bool isStatement =
      isa<CompoundStmt, DeclStmt, NullStmt, IfStmt, SwitchStmt, SwitchCase, BreakStmt, ContinueStmt, GotoStmt,
          LabelStmt, ReturnStmt, CoreturnStmt, CXXTryStmt, CXXCatchStmt, AttributedStmt, GCCAsmStmt>(stmt) ||
      isLoop(stmt);
  const bool isConstant =
      isa<IntegerLiteral, FloatingLiteral, ImaginaryLiteral, CharacterLiteral, StringLiteral, CXXBoolLiteralExpr,
          CXXNullPtrLiteralExpr, GNUNullExpr, PredefinedExpr, SourceLocExpr, UnaryExprOrTypeTraitExpr, OffsetOfExpr,
          TypeTraitExpr, CXXNoexceptExpr, SizeOfPackExpr, ConceptSpecializationExpr, RequiresExpr, CXXTypeidExpr>(stmt);
  const bool makesValue =
      isa<CXXConstructExpr, CXXInheritedCtorInitExpr, InitListExpr, CXXParenListInitExpr, CXXStdInitializerListExpr,
          ImplicitValueInitExpr, CXXScalarValueInitExpr, ArrayInitLoopExpr, ArrayInitIndexExpr, CompoundLiteralExpr,
          LambdaExpr, CXXNewExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr>(stmt);
  const bool isOperation =
      isa<DeclRefExpr, MemberExpr, CXXThisExpr, CallExpr, CastExpr, UnaryOperator, BinaryOperator, ArraySubscriptExpr,
          AbstractConditionalOperator, CXXRewrittenBinaryOperator, CXXDeleteExpr, CXXPseudoDestructorExpr, CXXThrowExpr,
          CoroutineSuspendExpr, StmtExpr, AtomicExpr, VAArgExpr>(stmt);
  return isStatement || isConstant || makesValue || isOperation ||
         isa<ParenExpr, FullExpr, OpaqueValueExpr, CXXDefaultArgExpr, CXXDefaultInitExpr, SubstNonTypeTemplateParmExpr,
             ChooseExpr, GenericSelectionExpr>(stmt);
}

std::optional<bool> constantReadiness(const CoroutineSuspendExpr& await, const ASTContext& ast) {
  const auto* call = dyn_cast<CallExpr>(await.getReadyExpr()->IgnoreImplicit());
  const FunctionDecl* ready = call ? call->getDirectCallee() : nullptr;
  const auto* body = dyn_cast_or_null<CompoundStmt>(ready && !ready->isVirtualAsWritten() ? ready->getBody() : nullptr);
  const auto* only = body && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  bool value = false;
  if (only && only->getRetValue() && only->getRetValue()->EvaluateAsBooleanCondition(value, ast)) return value;
  return std::nullopt;
}

}  // namespace corosize
