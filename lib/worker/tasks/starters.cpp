#include "worker/tasks/starters.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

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

bool isOutside(const FunctionDecl& function) {
  return !function.isDefined() && !function.isImplicit() && !function.isTemplated() && function.isExternallyVisible() &&
         !function.getASTContext().getSourceManager().isInSystemHeader(function.getCanonicalDecl()->getLocation());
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

void Starters::addCallees(const Stmt& stmt, Functions& callees) {
  if (const auto call = invocationOf(stmt); call && call->named) {
    callees.push_back(call->callee ? call->callee : call->named);
    if (!call->callee) llvm::append_range(callees, definitions_.overriders.lookup(call->named->getCanonicalDecl()));
  } else if (const auto* await = dyn_cast<CoroutineSuspendExpr>(&stmt)) {
    for (const Expr* step : {await->getReadyExpr(), await->getSuspendExpr(), await->getResumeExpr()})
      forEachEvaluated(step, [&](const Stmt& part) { addCallees(part, callees); });
  } else if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(&stmt)) {
    callees.push_back(destructorOf(temporary->getType()));
  } else if (const auto* deletion = dyn_cast<CXXDeleteExpr>(&stmt)) {
    callees.push_back(destructorOf(deletion->getDestroyedType()));
  } else if (const auto* declaration = dyn_cast<DeclStmt>(&stmt)) {
    for (const Decl* decl : declaration->decls())
      if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->hasLocalStorage())
        callees.push_back(destructorOf(variable->getType()));
  } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(&stmt)) {
    callees.push_back(inherited->getConstructor());
  } else if (isa<DeclRefExpr>(stmt)) {
    // std::function reaches its target through the address of a function that calls it.
    callees.push_back(dyn_cast<FunctionDecl>(cast<DeclRefExpr>(stmt).getDecl()));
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
    accounted.insert(stmt);
    accounted.insert_range(ownership.receivers);
  }
  for (const Stmt* stmt : withoutCalleeNames(parts))
    if (!accounted.contains(stmt)) addCallees(*stmt, summary.callees);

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
  if (!summaries_.contains(&definition)) {
    Summary summary = summarize(definition);  // It adds to the map.
    summaries_[&definition] = std::move(summary);
  }
  return summaries_[&definition];
}

bool Starters::leadsToStart(const FunctionDecl& definition) {
  // While it is worked out, a function that returns a task and calls itself is taken to make one.
  if (const auto [at, isNew] = verdicts_.try_emplace(&definition, true); !isNew) return at->second;
  llvm::SetVector<const FunctionDecl*> reached;
  reached.insert(&definition);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Summary& summary = summaryOf(*reached[next]);
    if (summary.starts) return true;
    for (const FunctionDecl* callee : summary.callees)
      if (const FunctionDecl* body = plainBodyOf(callee); body && verdicts_.lookup_or(body, true)) reached.insert(body);
  }
  for (const FunctionDecl* function : reached) verdicts_[function] = false;
  return false;
}

bool Starters::startsCoroutine(const Stmt& stmt) {
  Functions callees;
  addCallees(stmt, callees);
  return llvm::any_of(callees, [&](const FunctionDecl* callee) {
    const FunctionDecl* body = plainBodyOf(callee);
    return body && leadsToStart(*body);
  });
}

std::vector<const FunctionDecl*> Starters::outsideBehind(Functions work) {
  std::vector<const FunctionDecl*> outside;
  llvm::DenseSet<const Decl*> seen;
  while (!work.empty()) {
    const FunctionDecl* function = work.pop_back_val();
    if (!function || !seen.insert(function->getCanonicalDecl()).second) continue;
    if (const FunctionDecl* body = plainBodyOf(function))
      llvm::append_range(work, summaryOf(*body).callees);
    else if (isOutside(*function))
      outside.push_back(function);
  }
  return outside;
}

std::vector<const FunctionDecl*> Starters::outsideCallees(llvm::ArrayRef<const Stmt*> statements) {
  Functions callees;
  for (const Stmt* stmt : statements) addCallees(*stmt, callees);
  return outsideBehind(std::move(callees));
}

std::vector<const FunctionDecl*> Starters::outsideCallees(const FunctionDecl& definition) {
  return outsideBehind({&definition});
}

std::vector<const Stmt*> withoutCalleeNames(std::vector<const Stmt*> statements) {
  llvm::DenseSet<const Stmt*> names;
  for (const Stmt* stmt : statements)
    if (const auto* call = dyn_cast<CallExpr>(stmt); call && isa<DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts()))
      names.insert(call->getCallee()->IgnoreParenImpCasts());
  std::erase_if(statements, [&](const Stmt* stmt) { return names.contains(stmt); });
  return statements;
}

}  // namespace corosize
