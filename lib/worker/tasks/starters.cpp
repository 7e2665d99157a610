#include "worker/tasks/starters.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include "worker/tasks/ownership.h"

namespace corosize {

using namespace clang;

namespace {

const FunctionDecl* destructorOf(QualType type) {
  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record && record->hasDefinition() && !record->hasTrivialDestructor() ? record->getDestructor() : nullptr;
}

}  // namespace

const FunctionDecl* plainBodyOf(const FunctionDecl* function) {
  const FunctionDecl* body = function ? function->getDefinition() : nullptr;
  return body && !body->isDependentContext() && !coroutineBodyOf(*body) ? body : nullptr;
}

bool isShared(const FunctionDecl& function) {
  return !function.isTemplated() && function.isExternallyVisible() &&
         !function.getASTContext().getSourceManager().isInSystemHeader(function.getCanonicalDecl()->getLocation());
}

bool isOutside(const FunctionDecl& function) {
  return !function.isDefined() && !function.isImplicit() && isShared(function);
}

bool Starters::makesTask(const Stmt& stmt) {
  const auto* expr = dyn_cast<CallExpr>(&stmt);
  if (!expr) return false;
  const FunctionDecl* callee = invocationOf(stmt)->callee;
  const FunctionDecl* definition = callee ? callee->getDefinition() : nullptr;
  if (definition && coroutineBodyOf(*definition)) return true;
  if (!expr->isPRValue() || !tasks_.canOwn(expr->getType())) return false;
  return !definition || leadsToStart(*definition);
}

void Starters::addDispatch(const FunctionDecl& method, Functions& targets, Summary& summary) const {
  llvm::append_range(targets, definitions_.overriders.lookup(method.getCanonicalDecl()));
  if (isShared(method) && !tasks_.canOwn(method.getReturnType())) summary.virtuals.push_back(&method);
}

void Starters::addCallees(const Stmt& stmt, Summary& summary) {
  Functions& callees = summary.callees;
  if (const auto call = invocationOf(stmt); call && call->named) {
    if (isa<CXXDestructorDecl>(call->named))
      summary.deleters.push_back(call->named);
    else if (call->callee)
      callees.push_back(call->callee);
    else
      addDispatch(*call->named, summary.overriders, summary);
  } else if (const auto* await = dyn_cast<CoroutineSuspendExpr>(&stmt)) {
    for (const Expr* step : {await->getReadyExpr(), await->getSuspendExpr(), await->getResumeExpr()})
      forEachEvaluated(step, [&](const Stmt& part) { addCallees(part, summary); });
  } else if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(&stmt)) {
    callees.push_back(destructorOf(temporary->getType()));
  } else if (const auto* creation = dyn_cast<CXXNewExpr>(&stmt)) {
    callees.push_back(destructorOf(creation->getAllocatedType()));
  } else if (const auto* deletion = dyn_cast<CXXDeleteExpr>(&stmt)) {
    const FunctionDecl* destructor = summary.deleters.emplace_back(destructorOf(deletion->getDestroyedType()));
    if (destructor && cast<CXXMethodDecl>(destructor)->isVirtual()) addDispatch(*destructor, summary.deleters, summary);
  } else if (const auto* declaration = dyn_cast<DeclStmt>(&stmt)) {
    for (const Decl* decl : declaration->decls())
      if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->hasLocalStorage())
        callees.push_back(destructorOf(variable->getType()));
  } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&stmt)) {
    callees.push_back(inherited->getConstructor());
  } else if (isa<DeclRefExpr>(stmt)) {
    // std::function reaches its target through the address of a function that calls it.
    // A pointer to one that returns a task needs no such care, since each call through it is seen to make a task.
    const auto* function = dyn_cast<FunctionDecl>(cast<DeclRefExpr>(stmt).getDecl());
    if (function && !tasks_.canOwn(function->getReturnType())) callees.push_back(function);
  }
}

Starters::Summary Starters::summarize(const FunctionDecl& definition) {
  Summary summary;
  std::vector<const Stmt*> parts;
  const auto collect = [&](const Stmt& stmt) { parts.push_back(&stmt); };
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&definition))
    for (const CXXCtorInitializer* initializer : constructor->inits())
      forEachEvaluated(initializer->getInit(), collect);
  forEachEvaluated(definition.getBody(), collect);

  std::optional<Outline> outline;
  llvm::DenseSet<const Stmt*> accounted;
  for (const Stmt* stmt : parts) {
    if (!makesTask(*stmt)) continue;
    if (!outline) outline.emplace(definition);
    const Ownership ownership = followTask(*cast<Expr>(stmt), *outline, tasks_);
    if (!ownership.detached || ownership.hider) return {.starts = true};
    summary.spawns = true;
    accounted.insert(stmt);
    accounted.insert_range(ownership.receivers);
  }
  for (const Stmt* stmt : withoutCalleeNames(parts))
    if (!accounted.contains(stmt)) addCallees(*stmt, summary);

  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(&definition)) {
    for (const FieldDecl* field : destructor->getParent()->fields())
      summary.callees.push_back(destructorOf(field->getType()));
    for (const CXXBaseSpecifier& base : destructor->getParent()->bases())
      summary.callees.push_back(destructorOf(base.getType()));
  }
  if (const auto* method = dyn_cast<CXXMethodDecl>(&definition); method && method->isLambdaStaticInvoker())
    summary.callees.push_back(method->getParent()->getLambdaCallOperator());
  return summary;
}

const Starters::Summary& Starters::summaryOf(const FunctionDecl& definition) {
  // While it is worked out, a function that returns a task and calls itself makes one only if it does so elsewhere.
  const auto [at, isNew] = summaries_.try_emplace(&definition);
  if (!isNew) return at->second;
  ++unfinished_;
  at->second = summarize(definition);
  --unfinished_;
  return at->second;
}

/// A smart pointer deletes through a virtual call, which leads to the destructor of every class that any such pointer
/// holds. So a destructor is charged to the code that makes the object, and not followed from there.
void Starters::addVisits(const Summary& summary, bool isDispatched, Visits& visits) {
  for (const FunctionDecl* callee : summary.callees) visits.insert({callee, isDispatched});
  for (const FunctionDecl* overrider : summary.overriders) visits.insert({overrider, true});
  if (!isDispatched)
    for (const FunctionDecl* destructor : summary.deleters) visits.insert({destructor, false});
}

bool Starters::anyStarts(Visits visits, bool countsRoots) {
  llvm::DenseSet<Visit>& innocent = innocent_[countsRoots];
  for (std::size_t next = 0; next < visits.size(); ++next) {
    const Visit visit = visits[next];
    const FunctionDecl* body = plainBodyOf(visit.getPointer());
    if (!body || innocent.contains(visit)) continue;
    const Summary& summary = summaryOf(*body);
    if (summary.starts || (countsRoots && summary.spawns)) return true;
    addVisits(summary, visit.getInt(), visits);
  }
  if (unfinished_ == 0) innocent.insert_range(visits);
  return false;
}

bool Starters::leadsToStart(const FunctionDecl& definition) {
  Visits visits;
  visits.insert({&definition, false});
  return anyStarts(std::move(visits), /*countsRoots=*/false);
}

bool Starters::startsCoroutine(const Stmt& stmt) {
  Summary summary;
  addCallees(stmt, summary);
  Visits visits;
  addVisits(summary, false, visits);
  return anyStarts(std::move(visits), /*countsRoots=*/isa<CoroutineSuspendExpr>(stmt));
}

std::vector<const FunctionDecl*> Starters::outsideBehind(const Summary& summary) {
  Visits visits;
  std::vector<const FunctionDecl*> outside;
  const auto enter = [&](const Summary& entered, bool isDispatched) {
    addVisits(entered, isDispatched, visits);
    llvm::copy_if(entered.virtuals, std::back_inserter(outside),
                  [&](const FunctionDecl* method) { return !isDispatched || !isa<CXXDestructorDecl>(method); });
  };
  enter(summary, false);
  for (std::size_t next = 0; next < visits.size();) {  // Each may add more.
    const Visit visit = visits[next++];
    if (const FunctionDecl* body = plainBodyOf(visit.getPointer()))
      enter(summaryOf(*body), visit.getInt());
    else if (visit.getPointer() && isOutside(*visit.getPointer()))
      outside.push_back(visit.getPointer());
  }
  return outside;
}

std::vector<const FunctionDecl*> Starters::outsideCallees(llvm::ArrayRef<const Stmt*> statements) {
  Summary summary;
  for (const Stmt* stmt : statements) addCallees(*stmt, summary);
  return outsideBehind(summary);
}

std::vector<const FunctionDecl*> Starters::outsideCallees(const FunctionDecl& definition) {
  return outsideBehind(summaryOf(definition));
}

std::vector<const Stmt*> withoutCalleeNames(std::vector<const Stmt*> statements) {
  llvm::DenseSet<const Stmt*> names;
  for (const Stmt* stmt : statements)
    if (const auto* call = dyn_cast<CallExpr>(stmt); call && call->getDirectCallee() && !isa<CXXMemberCallExpr>(call))
      forEachEvaluated(call->getCallee(), [&](const Stmt& part) {
        if (isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == call->getDirectCallee()) names.insert(&part);
      });
  std::erase_if(statements, [&](const Stmt* stmt) { return names.contains(stmt); });
  return statements;
}

}  // namespace corosize
