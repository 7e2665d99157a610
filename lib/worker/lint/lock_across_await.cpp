// lock-across-await: is a thread's lock held on some way through a suspension?
#include <clang/AST/Attr.h>

#include "support/error.h"
#include "worker/frontend/outline.h"
#include "worker/lint/locks.h"
#include "worker/lint/paths.h"
#include "worker/lint/source_rule.h"
#include "worker/pointers/library_types.h"
#include "worker/tasks/tasks.h"
#include "worker/uses/callees.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

bool startsLocked(const VarDecl& guard) {
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(withoutWrappers(guard.getInit()));
  if (!guard.getInit() || containsSuspension(guard.getInit())) return false;
  if (!construction) return true;
  if (construction->getNumArgs() == 0) return guard.getType()->getAsCXXRecordDecl()->hasAttr<ScopedLockableAttr>();
  return llvm::none_of(construction->arguments(), [](const Expr* argument) {
    return listed(" defer_lock_t try_to_lock_t ", identifierOf(argument->getType()->getAsCXXRecordDecl()));
  });
}

/// Code that is given the lock may release it too. A wait on a condition takes it back.
bool releases(const Expr& lock, const Spot& spot) {
  const Use use = useOf(lock, spot.outline);
  const FunctionDecl* named = use.call.named;
  const bool isStandards = named && isStandard(*named);
  if (use.isObject() && isStandards)
    return isUnlock(*named) || listed(" release swap owns_lock ", identifierOf(named)) ||
           named->getOverloadedOperator() == OO_Equal;
  if (use.isObject()) return mayReturnUnlocked(use.call, spot.callees);
  return (use.kind == Use::Passed || use.kind == Use::Enclosed) && use.canChange() &&
         !(isStandards && identifierOf(named).starts_with("wait")) && !lockTakenBy(*use.user);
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
  const auto* made = dyn_cast_or_null<CXXConstructExpr>(withoutWrappers(variable.getInit()));
  const ValueDecl* mutex = made && made->getNumArgs() != 0 ? originOf(made->getArg(0)) : nullptr;
  const auto ends = [&](const Stmt& stmt) {
    if (variableIn(&stmt) == &variable) return releases(cast<Expr>(stmt), spot);
    // `Unlocked pause(mutex);`
    const Use use = mutex && isa<DeclRefExpr, MemberExpr>(stmt) && originOf(cast<Expr>(&stmt)) == mutex
                        ? useOf(cast<Expr>(stmt), spot.outline)
                        : Use();
    return use.kind == Use::Passed && ASTContext::hasSameType(use.expr->getType(), made->getArg(0)->getType()) &&
           mayReturnUnlocked(use.call, spot.callees);
  };
  const auto isReset = [&](const Stmt& stmt) {
    if (variableIn(&stmt) != &variable) return false;
    const Use use = useOf(cast<Expr>(stmt), spot.outline);
    return use.expr->isXValue() || (use.isObject() && identifierOf(use.call.named) == "reset");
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
  const Expr* lock = lockTakenBy(spot.stmt);
  if (!lock) return hazards;
  const Expr& subject = *lock;
  const VarDecl* guard =
      isGuard(subject.getType()) && spot.outline.declarationOf(variableIn(&subject)) ? variableIn(&subject) : nullptr;
  const auto spell = [&](const Expr& expr) {
    const std::string words = spot.naming.excerpt(expr.getSourceRange());
    return words.starts_with("this->") ? words.substr(std::strlen("this->")) : words;
  };
  const std::string name = spell(subject);
  const auto ends = [&](const Stmt& stmt) {
    // A helper of the class that has the mutex.
    if (isa<CXXThisExpr>(stmt) && !guard && !isa_and_nonnull<VarDecl>(originOf(lock)))
      if (const Use use = useOf(cast<Expr>(stmt), spot.outline); use.isObject() && !use.member)
        return mayReturnUnlocked(use.call, spot.callees);
    return stmt.getStmtClass() == subject.getStmtClass() && spell(cast<Expr>(stmt)) == name &&
           releases(cast<Expr>(stmt), spot);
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
