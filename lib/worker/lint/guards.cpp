#include "worker/lint/guards.h"

#include "worker/pointers/library_types.h"
#include "worker/tasks/tasks.h"
#include "worker/uses/invocations.h"
#include "worker/uses/mentions.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

bool isListedGuard(QualType type, Callees& callees) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && isListed(callees.library.guards, Naming::bare(*record));
}

/// It is made from something outside the frame, and then at most told to let go.
bool isOnlyHeld(const VarDecl& variable, const Spot& spot) {
  const auto releases = [&](const DeclRefExpr* name) {
    const Use use = useOf(*name, spot.outline);
    return use.kind == Use::Unused ||
           (use.isObject() && use.call.arguments.size() == 1 && cast<Expr>(use.user)->getType()->isVoidType());
  };
  bool isShared = isa<ParmVarDecl>(variable);
  forEachEvaluated(variable.getInit(), [&](const Stmt& part) {
    const VarDecl* named = variableIn(&part);
    isShared = isShared || isa<CXXThisExpr, CoawaitExpr>(part) ||
               (named && (!named->hasLocalStorage() || named->getType()->isReferenceType()));
  });
  return isShared && llvm::all_of(spot.outline.usesOf(&variable), releases);
}

/// `co_await mutex.lock();`, by the members that the standard requires of a mutex.
bool locksByHand(const Stmt& stmt) {
  const auto* await = dyn_cast<CoawaitExpr>(&stmt);
  const auto call =
      await && !await->getType().isDestructedType() ? invocationOf(*valueIn(*await->getOperand())) : std::nullopt;
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(call ? call->named : nullptr);
  const auto has = [&](const char* name) {
    return method->getParent()->hasMemberName(&method->getASTContext().Idents.get(name));
  };
  return method && (has("unlock") || (has("acquire") && has("release")));
}

/// `release()` at the end of a coroutine that has counted itself as an owner.
bool releasesByHand(const Stmt& stmt, const Spot& spot) {
  const auto* call = dyn_cast<CXXMemberCallExpr>(&stmt);
  const FunctionDecl* method = call ? plainBodyOf(call->getMethodDecl()) : nullptr;
  return method && isa<CXXThisExpr>(call->getImplicitObjectArgument()->IgnoreParenImpCasts()) &&
         llvm::any_of(spot.callees.outlineOf(*method).order(), selfDeletedBy);
}

std::vector<const VarDecl*> variablesOf(const Spot& spot) {
  std::vector<const VarDecl*> variables(spot.function.param_begin(), spot.function.param_end());
  for (const Stmt* stmt : spot.outline.order())
    if (const auto* declaration = dyn_cast<DeclStmt>(stmt))
      for (const Decl* decl : declaration->decls())
        if (const auto* local = dyn_cast<VarDecl>(decl); local && local->hasLocalStorage()) variables.push_back(local);
  return variables;
}

}  // namespace

bool isHandleOf(QualType type, const CXXRecordDecl& object) {
  const Types types = templateTypes(type->getAsCXXRecordDecl());
  if (types.empty() || !type.isDestructedType()) return false;
  const CXXRecordDecl* target = types.front()->getAsCXXRecordDecl();
  return types.front()->isVoidType() ||
         (target && target->hasDefinition() &&
          (declaresSameEntity(target, &object) || target->isDerivedFrom(&object) || object.isDerivedFrom(target)));
}

bool isOwnerOf(QualType type, const CXXRecordDecl& object, Callees& callees) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return isHandleOf(type, object) &&
         (isListed(callees.library.counted, Naming::bare(*record)) ||
          record->hasMemberName(callees.naming.ast().DeclarationNames.getCXXOperatorName(OO_Arrow)));
}

bool mayGuard(QualType type, const LintContext& context) {
  const CXXDestructorDecl* destructor = destructorOf(type);
  if (!destructor || context.tasks.isTask(type)) return false;
  const CXXRecordDecl& record = *destructor->getParent();
  if (isListedGuard(type, context.callees)) return true;
  if (isStandard(record))
    return identifierOf(&record) == "optional" && mayGuard(templateTypes(&record).front(), context);
  return destructor->isUserProvided() ||
         llvm::any_of(record.fields(), [&](const FieldDecl* field) { return mayGuard(field->getType(), context); });
}

Guards::Guards(const Spot& spot, const CXXRecordDecl* object) : spot_(spot) {
  for (const VarDecl* variable : variablesOf(spot)) {
    const QualType type = variable->getType();
    const auto isOwner = [&](const FieldDecl* field) { return isOwnerOf(field->getType(), *object, spot.callees); };
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    const bool isWeak = object && isHandleOf(type, *object);
    if (isListedGuard(type, spot.callees) ||
        (!isWeak && (object || !isScopeGuard(*variable)) && mayGuard(type, spot) && isOnlyHeld(*variable, spot)) ||
        (object && record && (isOwnerOf(type, *object, spot.callees) || llvm::any_of(record->fields(), isOwner))))
      variables_.push_back(variable);
  }
  for (const Stmt* stmt : spot.outline.order()) {
    const auto* call = dyn_cast<CallExpr>(stmt);
    if (object && releasesByHand(*stmt, spot)) from_ = 0;
    if ((!object && locksByHand(*stmt)) ||
        (call && spot.callees.isListed(spot.callees.library.guards, call->getDirectCallee())))
      from_ = std::min(from_, spot.outline[stmt].end);
  }
}

bool Guards::holdAt(const Stmt& suspension) const {
  const Outline& outline = spot_.outline;
  const unsigned now = outline[&suspension].begin;
  const auto hasLetGo = [&](const DeclRefExpr* name) {
    const Use use = useOf(*name, outline);
    return outline[name].end < now && use.isObject() && identifierOf(use.call.named) == "reset";
  };
  return now > from_ || llvm::any_of(variables_, [&](const VarDecl* variable) {
           // Its storage is set aside before its initialiser has waited.
           return llvm::none_of(outline.usesOf(variable), hasLetGo) &&
                  (isa<ParmVarDecl>(variable) || (outline[outline.declarationOf(variable)].end < now &&
                                                  spot_.paths->isAliveAt(*variable, suspension)));
         });
}

}  // namespace corosize
