// invalidated-across-await: is an element of a shared container used after other code may have moved or removed it?
#include "support/error.h"
#include "worker/lint/guards.h"
#include "worker/lint/loans.h"
#include "worker/lint/races.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

const CXXForRangeStmt* loopAround(const Stmt* declaration, const Spot& spot) {
  return dyn_cast_or_null<CXXForRangeStmt>(spot.outline[declaration].parent);
}

Note noteOn(const Change& change, const Spot& spot) {
  return spot.paths->noteAt(
      *change.expr, text("this can {0} the elements of `{1}` meanwhile", change.removes ? "remove" : "rearrange",
                         change.container.root->getName()));
}

/// Where a lambda that is an argument of the awaited call captures the holder, or null.
const Stmt* captureIn(const Stmt& suspension, const VarDecl& holder, const Spot& spot) {
  const auto call = invocationOf(*valueIn(*cast<CoroutineSuspendExpr>(suspension).getOperand()));
  for (const Expr* argument : call ? llvm::ArrayRef(call->arguments) : llvm::ArrayRef<const Expr*>())
    if (const auto* lambda = argument ? dyn_cast<LambdaExpr>(valueIn(*argument)) : nullptr)
      for (const Expr* value : lambda->capture_inits())
        if (value && variableIn(value) == &holder && spot.outline[value].parent) return value;
  return nullptr;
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
  std::vector<Crossing> crossings = spot.paths->crossings({from, &holder, &holder, ends, isUse, isOpen, checks});
  // What is awaited may call a lambda that has captured it, at any time.
  const auto calls = [&](const Stmt& suspension) { return isOpen(suspension) && captureIn(suspension, holder, spot); };
  if (crossings.empty()) crossings = spot.paths->crossings({from, &holder, &holder, ends, {}, calls});
  if (crossings.empty()) return {};

  const CXXForRangeStmt* loop = holder.isImplicit() ? loopAround(spot.outline.declarationOf(&holder), spot) : nullptr;
  Crossing& crossing = crossings.front();
  if (!crossing.use) crossing.use = captureIn(*crossing.suspension, holder, spot);
  const llvm::StringRef container = change->container.root->getName();
  const std::string name = spot.naming.excerpt(crossing.use->getSourceRange());
  Hazard hazard{
      .location = spot.naming.locate(loop ? loop->getBeginLoc() : crossing.use->getBeginLoc()),
      .message = text(
          loop ? "this loop goes on through `{1}` after a suspension, during which other code may change `{1}`"
               : "`{0}` points into `{1}` and is used after a suspension, during which other code may change `{1}`",
          name, container),
      .notes = {spot.paths->noteAt(*crossing.suspension, "the coroutine suspends here"), noteOn(*change, spot)},
      .crosses = awaitedAs(*crossing.suspension->getOperand(), spot.naming)};
  if (!loop)
    hazard.notes.insert(hazard.notes.begin(), spot.paths->noteAt(value, "it is taken from the container here"));
  return {hazard};
}

std::vector<Hazard> declared(const Spot& spot, const VarDecl* holder) {
  return holder && holder->hasLocalStorage() && holder->getInit() ? follow(spot, *holder, *holder->getInit(), nullptr)
                                                                  : std::vector<Hazard>();
}

/// `co_await write(queue.front())`. Whether the child uses it after a suspension is for its own unit to say.
std::vector<Hazard> lent(const Spot& spot, const CallExpr& call) {
  std::vector<Hazard> hazards;
  const Invocation invocation = *invocationOf(call);
  if (!invocation.callee || !spot.tasks.isTask(call.getType())) return hazards;
  for (const Loan& loan : spot.lending.loansOf(*invocation.callee, spot)) {
    const auto [argument, type] = argumentFor(call, loan.parameter, spot.naming.ast());
    const auto holds = argument ? holdsOf(*argument, type, spot.callees) : llvm::SmallVector<Hold, 2>();
    // What a smart pointer holds may keep itself alive. And a variable may have a finding of its own.
    const Change* change = holds.empty() || holds.back().storage == Storage::None ? nullptr : raceWith(holds, spot);
    const auto* origin = dyn_cast_or_null<VarDecl>(change ? originOf(argument) : nullptr);
    if (!change || (origin && (origin->isCXXForRangeDecl() || !declared(spot, origin).empty()))) continue;
    const Fate fate(spot, spot.function, call);
    if (fate.awaits().empty() || Guards(spot).holdAt(*fate.awaits().front())) continue;
    Hazard& hazard = hazards.emplace_back(hazardOf(loan, spot));
    hazard.location = spot.naming.locate(argument->getBeginLoc());
    hazard.message =
        text("this lends an element of `{0}` to a task that suspends, and other code may change `{0}` meanwhile",
             change->container.root->getName());
    hazard.notes.insert(hazard.notes.begin(), noteOn(*change, spot));
    hazard.startsAtOnce = true;
  }
  return hazards;
}

std::vector<Hazard> find(const Spot& spot) {
  std::vector<Hazard> hazards;
  if (!spot.paths) return hazards;
  if (const auto* call = dyn_cast<CallExpr>(&spot.stmt); call && !assignmentIn(call).left) return lent(spot, *call);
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
