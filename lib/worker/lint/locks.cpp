#include "worker/lint/locks.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

#include "worker/pointers/c_library.h"
#include "worker/pointers/library_types.h"

namespace corosize {

using namespace clang;

namespace {

bool isAwaitable(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
      instance && !record->hasDefinition())
    record = instance->getSpecializedTemplate()->getTemplatedDecl();
  if (!record || !record->hasDefinition()) return false;
  ASTContext& ast = record->getASTContext();
  const DeclarationName names[] = {&ast.Idents.get("await_ready"), &ast.Idents.get("promise_type"),
                                   ast.DeclarationNames.getCXXOperatorName(OO_Coawait)};
  return llvm::any_of(names, [&](DeclarationName name) { return record->getDefinition()->hasMemberName(name); });
}

/// It is taken by an await, or its `lock` returns something or does nothing. Any thread may release it.
bool blocksNoThread(QualType mutex) {
  const CXXRecordDecl* record =
      QualType(mutex.getNonReferenceType()->getPointeeOrArrayElementType(), 0)->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  if (isStandard(*record)) return llvm::any_of(templateTypes(record), blocksNoThread);
  return llvm::any_of(record->methods(), [](const CXXMethodDecl* method) {
    const auto* body = dyn_cast_or_null<CompoundStmt>(method->getBody());
    return isAwaitable(method->getReturnType()) ||
           (identifierOf(method) == "lock" && (!method->getReturnType()->isVoidType() || (body && body->body_empty())));
  });
}

bool isLock(const FunctionDecl& function) {
  return function.hasAttr<AcquireCapabilityAttr>() ||
         listed(isa<CXXMethodDecl>(function)
                    ? " lock lock_shared "
                    : " pthread_mutex_lock pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_spin_lock ",
                identifierOf(&function));
}

/// Whether the callee is not seen, or `does` something and never `undoes` it.
bool mayLeave(const Invocation& call, bool (*does)(const FunctionDecl&), bool (*undoes)(const FunctionDecl&),
              Callees& callees) {
  const FunctionDecl* callee = call.callee;
  if (call.named && (does(*call.named) || undoes(*call.named))) return does(*call.named);
  return !callee ||
         !(callee->hasBody() || callee->isTrivial() || isStandard(*callee) || isKnownCFunction(*callee) ||
           callee->getBuiltinID()) ||
         (callees.reaches(callee, does) != Answer::No && callees.reaches(callee, undoes) != Answer::Yes);
}

}  // namespace

bool isGuard(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || llvm::any_of(templateTypes(record), blocksNoThread)) return false;
  if (record->hasAttr<ScopedLockableAttr>()) return true;
  if (isStandard(*record)) return listed(" lock_guard unique_lock scoped_lock shared_lock ", identifierOf(record));
  const auto alwaysHolds = [](QualType part) {
    return isGuard(part) && !listed(" unique_lock shared_lock ", identifierOf(part->getAsCXXRecordDecl()));
  };
  bool unlocks = llvm::any_of(record->bases(), [](const CXXBaseSpecifier& base) { return isGuard(base.getType()); }) ||
                 llvm::any_of(record->fields(), [&](const FieldDecl* field) { return alwaysHolds(field->getType()); });
  bool locks = false;
  forEachEvaluated(record->getDestructor() ? record->getDestructor()->getBody() : nullptr, [&](const Stmt& stmt) {
    const auto call = isa<CallExpr>(stmt) ? invocationOf(stmt) : std::nullopt;
    if (!call || !call->named || call->arguments.empty()) return;
    locks |= isLock(*call->named);
    unlocks |= isUnlock(*call->named) && !blocksNoThread(call->arguments.front()->getType());
  });
  return unlocks && !locks;
}

const Expr* lockTakenBy(const Stmt& stmt) {
  const auto call = isa<CallExpr>(stmt) ? invocationOf(stmt) : std::nullopt;
  if (!call || !call->named || !isLock(*call->named) || call->arguments.empty()) return nullptr;
  const Expr* lock = call->arguments.front()->IgnoreParenImpCasts();
  const bool blocks =
      !call->hasObject || (cast<Expr>(stmt).getType()->isVoidType() && !blocksNoThread(lock->getType()));
  return blocks ? lock : nullptr;
}

bool isUnlock(const FunctionDecl& function) {
  return function.hasAttr<ReleaseCapabilityAttr>() ||
         listed(isa<CXXMethodDecl>(function) ? " unlock unlock_shared "
                                             : " pthread_mutex_unlock pthread_rwlock_unlock pthread_spin_unlock ",
                identifierOf(&function));
}

bool mayReturnLocked(const Invocation& call, Callees& callees) { return mayLeave(call, isLock, isUnlock, callees); }

bool mayReturnUnlocked(const Invocation& call, Callees& callees) { return mayLeave(call, isUnlock, isLock, callees); }

}  // namespace corosize
