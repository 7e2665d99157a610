#include "worker/tasks/promise.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SetVector.h>

#include "worker/frontend/limits.h"
#include "worker/pointers/library_types.h"

namespace corosize {

using namespace clang;

namespace {

const FunctionDecl* calleeOf(const Stmt* stmt) {
  const auto* expr = dyn_cast_or_null<Expr>(stmt);
  const auto call = expr ? invocationOf(*expr->IgnoreImplicit()) : std::nullopt;
  return call ? call->callee : nullptr;
}

const CompoundStmt* bodyOf(const FunctionDecl* function) {
  return function ? dyn_cast_or_null<CompoundStmt>(function->getBody()) : nullptr;
}

bool isStandardClass(QualType type, llvm::StringRef name) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return identifierOf(record) == name && isStandard(*record);
}

/// Also through `helpers` more functions, as in `void unhandled_exception() { result.capture(); }`.
bool takesException(const FunctionDecl* function, std::size_t helpers) {
  const CompoundStmt* body = bodyOf(function);
  bool takes = false;
  bool chooses = false;
  forEachEvaluated(body, [&](const Stmt& stmt) {
    const auto* call = dyn_cast<CallExpr>(&stmt);
    const FunctionDecl* callee = calleeOf(call);
    chooses |= isa<AbstractConditionalOperator, CXXThrowExpr>(stmt) || !isa<Expr, CompoundStmt, DeclStmt>(stmt) ||
               (callee && callee->isNoReturn());
    takes |= (call && call->isPRValue() && isStandardClass(call->getType(), "exception_ptr")) ||
             (callee && helpers > 0 && takesException(callee, helpers - 1));
  });
  return takes && !chooses;
}

/// The data member, if `expr` is `this->member`.
const FieldDecl* ownField(const Expr* expr) {
  const auto* member = dyn_cast_or_null<MemberExpr>(expr ? expr->IgnoreParenImpCasts() : nullptr);
  const auto* field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
  return field && !field->getType()->isReferenceType() && isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())
             ? field
             : nullptr;
}

/// A constant, or a parameter that is perhaps moved.
bool isGiven(const Expr* expr) {
  expr = expr->IgnoreParenImpCasts();
  if (isIdentity(calleeOf(expr))) return isGiven(cast<CallExpr>(expr)->getArg(0));
  const auto* name = dyn_cast<DeclRefExpr>(expr);
  return isa<IntegerLiteral, CXXBoolLiteralExpr>(expr) ||
         (name && isa<ParmVarDecl>(name->getDecl()) && isPlain(name->getType()));
}

/// `member = value;` or `member.emplace(value);`
bool isStore(const Stmt* stmt) {
  const auto* expr = dyn_cast<Expr>(stmt);
  if (!expr) return false;
  if (const auto* assignment = dyn_cast<BinaryOperator>(expr->IgnoreImplicit()))
    return assignment->getOpcode() == BO_Assign && ownField(assignment->getLHS()) && isGiven(assignment->getRHS());
  const auto call = invocationOf(*expr->IgnoreImplicit());
  const FieldDecl* field = call && call->callee && call->hasObject ? ownField(call->arguments.front()) : nullptr;
  const CXXRecordDecl* holder = field ? field->getType()->getAsCXXRecordDecl() : nullptr;
  // A class of the program's that is made from something else is made by the program's constructor.
  const auto isHeld = [&](QualType part) {
    const CXXRecordDecl* record = part->getAsCXXRecordDecl();
    const auto isSame = [&](const Expr* given) { return ASTContext::hasSameUnqualifiedType(given->getType(), part); };
    return isStandardClass(part, "exception_ptr") ||
           (isPlain(part) &&
            (!record || isStandard(*record) || llvm::all_of(llvm::drop_begin(call->arguments), isSame)));
  };
  return holder && (call->callee->isTrivial() || (ownedElements(*holder) && all_of(templateTypes(holder), isHeld))) &&
         (call->callee->getOverloadedOperator() == OO_Equal || identifierOf(call->callee) == "emplace") &&
         llvm::all_of(llvm::drop_begin(call->arguments), isGiven);
}

/// The member of `~Task() { if (handle) handle.destroy(); }`.
const FieldDecl* destroyedHandle(const CXXRecordDecl& task) {
  const CompoundStmt* body = bodyOf(task.getDestructor());
  const Stmt* step = body && body->size() == 1 ? body->body_front() : nullptr;
  const auto* branch = dyn_cast_or_null<IfStmt>(step);
  if (branch) step = branch->getElse() ? nullptr : branch->getThen();
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(step)) step = block->body_front();
  const auto* call = dyn_cast_or_null<CXXMemberCallExpr>(step);
  const FieldDecl* handle = call ? ownField(call->getImplicitObjectArgument()) : nullptr;
  if (!handle || !isStandardClass(handle->getType(), "coroutine_handle") || identifierOf(calleeOf(call)) != "destroy")
    return nullptr;
  return !branch || ownField(branch->getCond()->IgnoreUnlessSpelledInSource()) == handle ? handle : nullptr;
}

/// Whether the method may change the handle, or hand out the task that has it.
bool mayTakeHandle(const FunctionDecl& method, const FieldDecl& handle) {
  const Outline outline(method);
  return llvm::any_of(outline.order(), [&](const Stmt* stmt) {
    if (!isa<CXXThisExpr>(stmt)) return false;
    const Use use = useOf(*cast<Expr>(stmt), outline);
    return use.member ? use.member == &handle && use.canChange() : !use.isObject();
  });
}

/// The function that could take the frame from the task, if there is one.
const NamedDecl* takerOf(const CXXRecordDecl& task, const FieldDecl& handle, const CXXRecordDecl& promise) {
  for (const Decl* member : task.decls()) {
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(member->getAsFunction());
    if (!method || isa<CXXConstructorDecl, CXXDestructorDecl>(method) || method->getOverloadedOperator() == OO_Equal)
      continue;
    const auto takes = [&](const FunctionDecl* function) { return mayTakeHandle(*function, handle); };
    const FunctionTemplateDecl* pattern = method->getDescribedFunctionTemplate();
    if (pattern ? llvm::any_of(pattern->specializations(), takes)
                : takes(method) || (!method->isDefined() && !method->isImplicitlyInstantiable()))
      return method;
  }
  ASTContext& ast = task.getASTContext();
  const auto free = task.getEnclosingNamespaceContext()->lookup(ast.DeclarationNames.getCXXOperatorName(OO_Coawait));
  if (!free.empty()) return free.front();
  return promise.hasMemberName(&ast.Idents.get("await_transform")) ? &promise : nullptr;
}

}  // namespace

Exceptions exceptionsOf(const FunctionDecl& coroutine) {
  const Stmt* call = coroutineBodyOf(coroutine)->getExceptionHandler();
  if (!call) return Exceptions::Kept;  // This build has none.
  const FunctionDecl* handler = calleeOf(call);
  const CompoundStmt* body = bodyOf(handler);
  if (const FunctionDecl* only = body && body->size() == 1 ? calleeOf(body->body_front()) : nullptr;
      only && only->isNoReturn() && only->getNumParams() == 0 && !only->hasBody() &&
      (isStandard(*only) || only->getBuiltinID() || only->isExternC()))
    return Exceptions::EndProgram;
  return takesException(handler, kMaxHelpers) ? Exceptions::Kept : Exceptions::Unknown;
}

bool onlyStores(const CoreturnStmt& exit) {
  const CompoundStmt* body = bodyOf(calleeOf(exit.getPromiseCall()));
  return body && llvm::all_of(body->body(), isStore);
}

const FunctionDecl* effectOf(const CoreturnStmt& exit) {
  const FunctionDecl* taker = calleeOf(exit.getPromiseCall());
  llvm::SetVector<const FunctionDecl*> reached;
  if (taker) reached.insert(taker);
  bool acts = false;
  for (std::size_t next = 0; next < reached.size() && !acts; ++next) {
    const FunctionDecl& function = *reached[next];
    const bool isLibrarys = function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation());
    if (!function.hasBody() && !function.isTrivial() && !function.isNoReturn())
      acts = !isLibrarys || (function.isExternC() && !function.hasAttr<PureAttr>() && !function.hasAttr<ConstAttr>());
    forEachEvaluated(isLibrarys ? nullptr : function.getBody(), [&](const Stmt& stmt) {
      const auto* name = dyn_cast<DeclRefExpr>(&stmt);
      const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      acts = acts || (variable && variable->hasGlobalStorage() && !variable->getType().isConstQualified());
      // The result's own constructors are judged where it is moved.
      if (const FunctionDecl* callee = isa<CallExpr>(stmt) ? calleeOf(&stmt) : nullptr) reached.insert(callee);
    });
  }
  return acts ? taker : nullptr;
}

bool promiseSeesArguments(const FunctionDecl& coroutine) {
  const CoroutineBodyStmt& body = *coroutineBodyOf(coroutine);
  bool sees = false;
  for (const Stmt* step : std::initializer_list<const Stmt*>{body.getPromiseDecl()->getInit(), body.getAllocate()})
    forEachEvaluated(step, [&](const Stmt& stmt) {
      const auto* name = dyn_cast<DeclRefExpr>(&stmt);
      const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      sees |= isa<CXXThisExpr>(stmt) || (variable && variable->hasLocalStorage());
    });
  return sees;
}

bool destroysItself(const FunctionDecl& coroutine) {
  return constantReadiness(implicitAwait(coroutineBodyOf(coroutine)->getFinalSuspendStmt()),
                           coroutine.getASTContext()) == true;
}

bool isUnawaitable(const FunctionDecl& coroutine) {
  const CXXRecordDecl* result = coroutine.getReturnType()->getAsCXXRecordDecl();
  return destroysItself(coroutine) && (!result || result->isEmpty());
}

Reason whyFrameMayOutliveTask(const FunctionDecl& coroutine, Callees& callees) {
  const Naming& naming = callees.naming;
  if (destroysItself(coroutine)) return Code::FrameDestroysItself;
  if (isListed(callees.library.tasks, naming.type(coroutine.getReturnType()))) return {};
  const CoroutineBodyStmt& body = *coroutineBodyOf(coroutine);
  const CoroutineSuspendExpr& last = implicitAwait(body.getFinalSuspendStmt());
  if (constantReadiness(last, naming.ast()) != false ||
      last.getSuspendReturnType() == CoroutineSuspendExpr::SuspendReturnType::SuspendBool ||
      callees.nestingIn(last.getSuspendExpr()).nesting != Nesting::None)
    return reason(Code::MayGiveFrameAway, "final_suspend");
  const CXXRecordDecl* task = coroutine.getReturnType()->getAsCXXRecordDecl();
  const FieldDecl* handle = task ? destroyedHandle(*task) : nullptr;
  if (!handle) return Code::FrameOutlivesTask;
  const CXXRecordDecl& promise = *body.getPromiseDecl()->getType()->getAsCXXRecordDecl();
  const NamedDecl* taker = takerOf(*task, *handle, promise);
  if (!taker) return {};
  return reason(Code::MayGiveFrameAway, taker == &promise ? "await_transform" : taker->getNameAsString());
}

}  // namespace corosize
