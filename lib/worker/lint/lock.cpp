// lock-across-await: is a thread's lock held on some way through a suspension?
#include <clang/AST/Attr.h>

#include "support/error.h"
#include "worker/frontend/outline.h"
#include "worker/lint/paths.h"
#include "worker/lint/referent.h"
#include "worker/lint/source_rule.h"
#include "worker/pointers/library_types.h"
#include "worker/tasks/tasks.h"

namespace corosize {

using namespace clang;

namespace {

/// It is locked by an await, and may be released on any thread.
bool isAsynchronous(QualType mutex) {
  const CXXRecordDecl* record = mutex.getNonReferenceType()->getAsCXXRecordDecl();
  return record && record->hasDefinition() && !isStandard(*record) &&
         (identifierOf(record).contains_insensitive("null") ||
          llvm::any_of(record->methods(), [](const CXXMethodDecl* method) {
            const llvm::StringRef name = identifierOf(method);
            return name.contains_insensitive("lock") && (name.contains_insensitive("async") || name.starts_with("co") ||
                                                         (name == "lock" && !method->getReturnType()->isVoidType()));
          }));
}

bool isGuard(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record &&
         (record->hasAttr<ScopedLockableAttr>() ||
          listed(" lock_guard unique_lock scoped_lock shared_lock ", identifierOf(record))) &&
         llvm::none_of(templateTypes(record), isAsynchronous);
}

bool startsLocked(const VarDecl& guard) {
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(withoutWrappers(guard.getInit()));
  if (!guard.getInit() || containsSuspension(guard.getInit())) return false;
  if (!construction) return true;
  if (construction->getNumArgs() == 0) return guard.getType()->getAsCXXRecordDecl()->hasAttr<ScopedLockableAttr>();
  return llvm::none_of(construction->arguments(), [](const Expr* argument) {
    return listed(" defer_lock_t try_to_lock_t ", identifierOf(argument->getType()->getAsCXXRecordDecl()));
  });
}

/// `mutex.lock()` and `pthread_mutex_lock(&mutex)` both give `mutex`.
const Expr* subjectOf(const Invocation& call) {
  const Expr* subject = call.arguments.empty() ? nullptr : call.arguments.front();
  return subject ? subject->IgnoreParenImpCasts() : nullptr;
}

bool locks(const Stmt& stmt, const Invocation& call) {
  const llvm::StringRef name = identifierOf(call.named);
  if (!subjectOf(call)) return false;
  if (!call.hasObject)
    return listed(" pthread_mutex_lock pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_spin_lock ", name);
  const QualType type = subjectOf(call)->getType();
  const QualType object = type->isPointerType() ? type->getPointeeType() : type;
  return listed(" lock lock_shared Lock ", name) && cast<Expr>(stmt).getType()->isVoidType() &&
         !isAsynchronous(object) && llvm::none_of(templateTypes(object->getAsCXXRecordDecl()), isAsynchronous);
}

/// Code that is given the lock may release it too. A wait on a condition takes it back.
bool releases(const Stmt& stmt, llvm::function_ref<bool(const Expr&)> isLock) {
  if (isa<LambdaExpr, InitListExpr, CXXParenListInitExpr>(stmt))
    return llvm::any_of(evaluatedChildren(stmt),
                        [&](const Stmt* part) { return isLock(*cast<Expr>(part)->IgnoreParenImpCasts()); });
  const auto call = invocationOf(stmt);
  if (!call || (call->named && isStandard(*call->named) && identifierOf(call->named).starts_with("wait"))) return false;
  const llvm::StringRef name = identifierOf(call->named);
  for (const auto [index, argument] : llvm::enumerate(call->arguments)) {
    if (!argument || !isLock(*argument->IgnoreParenImpCasts())) continue;
    if (call->hasObject && index == 0
            ? name.contains_insensitive("unlock") || name.contains_insensitive("release") ||
                  listed(" swap owns_lock ", name) || (call->named && call->named->getOverloadedOperator() == OO_Equal)
            : !argument->getType().isConstQualified())
      return true;
  }
  return false;
}

std::vector<Hazard> held(const Spot& spot, const Paths::Query& query, SourceLocation where, const std::string& name,
                         const std::string& type = "") {
  std::vector<Hazard> hazards;
  for (const Crossing& crossing : spot.paths->crossings(query))
    hazards.push_back(
        {.location = spot.naming.locate(where),
         .message =
             type.empty()
                 ? text("`{0}` is held across a suspension, so other tasks on this thread can deadlock, and "
                        "another thread may release it",
                        name)
                 : text("`{0}` is alive across a suspension, which the configuration forbids for its type", name),
         .notes = {spot.paths->noteAt(*crossing.suspension, "the coroutine suspends here")},
         .crosses = awaitedAs(*crossing.suspension->getOperand(), spot.naming),
         .heldType = type});
  return hazards;
}

/// The class that `not-across-await` would name for a variable, or null.
QualType listableType(QualType type, TaskTypes& tasks) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record && isStandard(*record) && listed(" unique_ptr optional ", identifierOf(record)))
    return listableType(templateTypes(record).front(), tasks);
  return record && !isStandard(*record) && type.isDestructedType() && !tasks.isTask(type) ? type.getUnqualifiedType()
                                                                                          : QualType();
}

std::vector<Hazard> ofVariable(const Spot& spot, const VarDecl& variable) {
  const auto ends = [&](const Stmt& stmt) {
    return releases(stmt, [&](const Expr& e) { return variableIn(&e) == &variable; });
  };
  const auto isReset = [&](const Stmt& stmt) {
    const auto call = invocationOf(stmt);
    return call && variableIn(subjectOf(*call)) == &variable &&
           (identifierOf(call->named) == "reset" || isIdentity(call->named));
  };
  if (isGuard(variable.getType()))
    return startsLocked(variable) ? held(spot, {.declared = &variable, .within = &variable, .ends = ends},
                                         variable.getLocation(), variable.getNameAsString())
                                  : std::vector<Hazard>();
  const QualType type = listableType(variable.getType(), spot.tasks);
  if (type.isNull()) return {};
  return held(spot, {.declared = &variable, .within = &variable, .ends = isReset}, variable.getLocation(),
              variable.getNameAsString(), spot.naming.type(type));
}

std::vector<Hazard> find(const Spot& spot) {
  std::vector<Hazard> hazards;
  if (!spot.paths) return hazards;
  if (const auto* declaration = dyn_cast<DeclStmt>(&spot.stmt))
    for (const Decl* decl : declaration->decls())
      if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->hasLocalStorage())
        llvm::append_range(hazards, ofVariable(spot, *variable));
  const auto call = isa<CallExpr>(spot.stmt) ? invocationOf(spot.stmt) : std::nullopt;
  if (!call || !locks(spot.stmt, *call)) return hazards;
  const Expr& subject = *subjectOf(*call);
  const VarDecl* guard =
      isGuard(subject.getType()) && spot.outline.declarationOf(variableIn(&subject)) ? variableIn(&subject) : nullptr;
  const auto spell = [&](const Expr& expr) {
    const std::string words = spot.naming.excerpt(expr.getSourceRange());
    return words.starts_with("this->") ? words.substr(std::strlen("this->")) : words;
  };
  const std::string name = spell(subject);
  const auto ends = [&](const Stmt& stmt) {
    // A helper of the mutex's own class.
    if (const auto* own = dyn_cast<CXXMemberCallExpr>(&stmt);
        own && !guard && isa<CXXThisExpr>(own->getImplicitObjectArgument()->IgnoreParenImpCasts()) &&
        (identifierOf(own->getMethodDecl()).contains_insensitive("unlock") ||
         identifierOf(own->getMethodDecl()).contains_insensitive("release")))
      return true;
    return releases(stmt, [&](const Expr& other) { return spell(other) == name; });
  };
  return held(spot, {.from = &spot.stmt, .within = guard, .ends = ends}, spot.stmt.getBeginLoc(), name);
}

}  // namespace

extern const SourceRule kLockAcrossAwait{
    {.id = "lock-across-await",
     .summary = "A thread's lock is held across a suspension",
     .description =
         "A coroutine that suspends keeps its locks. Another task on the same thread then blocks on them for "
         "ever, and the coroutine may resume on a thread that is not allowed to release them.",
     .remedy = "Release the lock before the await, or use an asynchronous mutex.",
     .isOptional = true},
    find};

}  // namespace corosize
