// thread-local-across-await: is the address of one thread's variable used after the task may have moved to another?
#include "support/error.h"
#include "worker/frontend/outline.h"
#include "worker/lint/paths.h"
#include "worker/lint/source_rule.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

/// `from` is null for its initialiser.
std::vector<Hazard> follow(const Spot& spot, const VarDecl& holder, const Expr& value, const Stmt* from) {
  const Expr* referent = referentOf(value, holder.getType(), spot.function, spot.callees).expr;
  const VarDecl* variable = variableIn(referent);
  if (!isa_and_nonnull<CallExpr>(referent) && !(variable && variable->getTLSKind() != VarDecl::TLS_None)) return {};
  const auto ends = [&](const Stmt& stmt) { return repoints(stmt, holder); };
  // A range-based loop goes on with iterators into it.
  const auto* loop = holder.isImplicit() ? dyn_cast_or_null<CXXForRangeStmt>(spot.outline[&spot.stmt].parent) : nullptr;
  const auto isUse = [&](const Stmt& stmt) {
    if (loop) return &stmt == loop->getInc();
    const Stmt* parent = spot.outline[&stmt].parent;
    return variableIn(&stmt) == &holder && !(parent && ends(*parent) && assignmentIn(parent).left == &stmt);
  };
  // A generator is run by its caller.
  const auto isAwait = [](const Stmt& stmt) { return isa<CoawaitExpr>(stmt); };
  const std::string name = loop ? "this loop" : text("`{0}`", holder.getName());
  std::vector<Hazard> hazards;
  for (const Crossing& crossing : spot.paths->crossings({from, &holder, &holder, ends, isUse, isAwait}))
    hazards.push_back(
        {.location = spot.naming.locate(from ? from->getBeginLoc() : holder.getLocation()),
         .message = text("{0} refers to this thread's `{1}`, and is used after a suspension, perhaps on another thread",
                         name, variable ? variable->getName() : "errno"),
         .notes = {spot.paths->noteAt(*crossing.suspension, "the coroutine suspends here"),
                   spot.paths->noteAt(*crossing.use, "the reference is used here, after the suspension")},
         .crosses = awaitedAs(*crossing.suspension->getOperand(), spot.naming)});
  return hazards;
}

std::vector<Hazard> find(const Spot& spot) {
  std::vector<Hazard> hazards;
  if (!spot.paths) return hazards;
  if (const auto* declaration = dyn_cast<DeclStmt>(&spot.stmt))
    for (const Decl* decl : declaration->decls())
      if (const auto* holder = dyn_cast<VarDecl>(decl); holder && holder->hasLocalStorage() && holder->getInit())
        llvm::append_range(hazards, follow(spot, *holder, *holder->getInit(), nullptr));
  const Assignment assignment = assignmentIn(&spot.stmt);
  const VarDecl* holder = variableIn(assignment.left);
  if (holder && holder->hasLocalStorage() && isView(holder->getType()))
    return follow(spot, *holder, *assignment.right, &spot.stmt);
  return hazards;
}

}  // namespace

extern const SourceRule kThreadLocalAcrossAwait{
    {.id = "thread-local-across-await",
     .summary = "A reference to a thread-local is used after a suspension",
     .description =
         "A coroutine may resume on another thread, where the reference still names the first thread's variable.",
     .remedy = "Copy the value before the await, or take the reference again after it.",
     .isOptional = true},
    find};

}  // namespace corosize
