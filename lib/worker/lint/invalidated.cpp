// invalidated-across-await: is an element of a shared container used after other code may have moved or removed it?
#include "support/error.h"
#include "worker/lint/guards.h"
#include "worker/lint/races.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

const CXXForRangeStmt* loopAround(const Stmt* declaration, const Spot& spot) {
  return dyn_cast_or_null<CXXForRangeStmt>(spot.outline[declaration].parent);
}

/// `from` is null for its initialiser.
std::vector<Hazard> follow(const Spot& spot, const VarDecl& holder, const Expr& value, const Stmt* from) {
  const Change* change = raceWith(holdsOf(value, holder.getType(), spot.callees), spot);
  if (!change) return {};
  const auto ends = [&](const Stmt& stmt) { return repoints(stmt, holder); };
  const auto isUse = [&](const Stmt& stmt) {
    const auto* name = dyn_cast<DeclRefExpr>(&stmt);
    if (const auto* binding = dyn_cast_or_null<BindingDecl>(name ? name->getDecl() : nullptr))
      return binding->getDecomposedDecl() == &holder &&
             (holder.getType()->isReferenceType() || isCursor(name->getType()));
    if (variableIn(&stmt) != &holder) return false;
    const Use use = useOf(*name, spot.outline);
    // A pointer that is only compared is not followed.
    const Use next = use.loadedPointer() && use.expr == name ? useOf(*use.loadedPointer(), spot.outline) : Use();
    const bool isCompared = next.kind == Use::Read && next.expr->isPRValue() && holder.getType()->isPointerType();
    return !isCompared && !(use.user && ends(*use.user) && assignmentIn(use.user).left == name);
  };
  const Guards guards(spot);
  const auto isOpen = [&](const Stmt& suspension) {
    return isa<CoawaitExpr>(suspension) && !guards.holdAt(suspension);
  };
  const auto checks = [&](const Stmt& stmt) {
    return variableIn(&stmt) && isStampOf(*variableIn(&stmt), *change, spot);
  };
  const std::vector<Crossing> crossings = spot.paths->crossings({from, &holder, &holder, ends, isUse, isOpen, checks});
  if (crossings.empty()) return {};

  const CXXForRangeStmt* loop = holder.isImplicit() ? loopAround(spot.outline.declarationOf(&holder), spot) : nullptr;
  const Crossing& crossing = crossings.front();
  const llvm::StringRef container = change->container.root->getName();
  const std::string name = spot.naming.excerpt(crossing.use->getSourceRange());
  Hazard hazard{
      .location = spot.naming.locate(loop ? loop->getBeginLoc() : crossing.use->getBeginLoc()),
      .message =
          text(loop ? "this loop goes on through `{1}` after a suspension, when other code may have changed that"
                    : "`{0}` leads into `{1}`, and is used after a suspension, when other code may have changed that",
               name, container),
      .notes = {spot.paths->noteAt(*crossing.suspension, "the coroutine suspends here"),
                spot.paths->noteAt(*change->expr, text("this can {0} the elements of `{1}` meanwhile",
                                                       change->removes ? "remove" : "rearrange", container))},
      .crosses = awaitedAs(*crossing.suspension->getOperand(), spot.naming)};
  if (!loop)
    hazard.notes.insert(hazard.notes.begin(), spot.paths->noteAt(value, "it is taken from the container here"));
  return {hazard};
}

std::vector<Hazard> declared(const Spot& spot, const VarDecl* holder) {
  return holder && holder->hasLocalStorage() && holder->getInit() ? follow(spot, *holder, *holder->getInit(), nullptr)
                                                                  : std::vector<Hazard>();
}

std::vector<Hazard> find(const Spot& spot) {
  std::vector<Hazard> hazards;
  if (!spot.paths) return hazards;
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(&spot.stmt)) {
    hazards = declared(spot, cast<VarDecl>(loop->getBeginStmt()->getSingleDecl()));
    return hazards.empty() ? declared(spot, loop->getLoopVariable()) : hazards;
  }
  const CXXForRangeStmt* loop = loopAround(&spot.stmt, spot);
  if (const auto* declaration = dyn_cast<DeclStmt>(&spot.stmt);
      declaration && (!loop || loop->getInit() == declaration))
    for (const Decl* decl : declaration->decls()) llvm::append_range(hazards, declared(spot, dyn_cast<VarDecl>(decl)));
  const Assignment assignment = assignmentIn(&spot.stmt);
  const VarDecl* holder = variableIn(assignment.left);
  if (holder && holder->isLocalVarDecl() && isCursor(holder->getType()))
    return follow(spot, *holder, *assignment.right, &spot.stmt);
  return hazards;
}

}  // namespace

extern const SourceRule kInvalidatedAcrossAwait{
    {.id = "invalidated-across-await",
     .summary = "An iterator or a reference into a shared container is used after a suspension",
     .description = "Other code runs while a coroutine is suspended, and may move or remove the container's elements.",
     .remedy = "Look the element up again after the await, copy it or the container, or hold a lock that the other "
               "code takes too.",
     .isCritical = true,
     .isOptional = true},
    find};

}  // namespace corosize
