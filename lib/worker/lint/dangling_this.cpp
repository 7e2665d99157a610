// dangling-this: can the object of a member coroutine that nobody awaits be released while that is suspended?
#include <clang/AST/ASTLambda.h>

#include "support/error.h"
#include "worker/lint/guards.h"
#include "worker/lint/loans.h"
#include "worker/pointers/library_types.h"
#include "worker/tasks/promise.h"
#include "worker/uses/mentions.h"

namespace corosize {

using namespace clang;

namespace {

const CXXRecordDecl* classOf(const FunctionDecl* function) {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(function);
  return method && method->isImplicitObjectMemberFunction() && !isLambdaCallOperator(method) ? method->getParent()
                                                                                             : nullptr;
}

/// A weak pointer or a shared flag, which tells whether the object is still there.
bool isWitness(const VarDecl* variable, const CXXRecordDecl& object) {
  if (!variable || !variable->hasLocalStorage()) return false;
  const CXXRecordDecl* record = variable->getType()->getAsCXXRecordDecl();
  const Types types = templateTypes(record);
  const bool isFlag = listed(" shared_ptr weak_ptr ", identifierOf(record)) &&
                      (types.front()->isScalarType() || identifierOf(types.front()->getAsCXXRecordDecl()) == "atomic");
  return isFlag || identifierOf(record) == "weak_ptr" || isHandleOf(variable->getType(), object);
}

std::vector<Hazard> inCoroutine(const Spot& spot, const CXXRecordDecl& object) {
  const Guards guards(spot, &object);
  const auto isOpen = [&](const Stmt& suspension) {
    return isa<CoawaitExpr>(suspension) && !guards.holdAt(suspension);
  };
  const auto looks = [&](const Stmt& stmt) { return isWitness(variableIn(&stmt), object); };
  const auto isUse = [](const Stmt& stmt) { return isa<CXXThisExpr>(stmt); };
  const std::vector<Crossing> crossings = spot.paths->crossings({.isUse = isUse, .counts = isOpen, .shields = looks});
  if (crossings.empty()) return {};
  const Change* end = spot.mentions.endOf(object);
  if (!end && !spot.mentions.isCounted(object)) return {};
  const Crossing& crossing = crossings.front();
  Hazard hazard{
      .location = spot.naming.locate(crossing.use->getBeginLoc()),
      .message =
          text("this uses the `{0}`, whose last owner may have released it during a suspension", identifierOf(&object)),
      .notes = {spot.paths->noteAt(*crossing.suspension,
                                   "the coroutine suspends here, and nothing in its frame keeps the object alive")},
      .crosses = awaitedAs(*crossing.suspension->getOperand(), spot.naming),
      .ifLetGo = !isUnawaitable(spot.function)};
  if (end) hazard.notes.push_back(spot.paths->noteAt(*end->expr, "this can release the object meanwhile"));
  if (!hazard.ifLetGo)
    hazard.notes.push_back(
        {spot.naming.locate(spot.function.getLocation()), "no caller can await this coroutine's result"});
  return {hazard};
}

/// Whether what takes the task gets an owner or a guard with it, or is a part of the object and so ends the task first.
bool isKeptBy(const Stmt& receiver, const CallExpr& call, const CXXRecordDecl& object, const Spot& spot) {
  const Outline::Node task = spot.outline[&call];
  return llvm::any_of(invocationOf(receiver)->arguments, [&](const Expr* argument) {
    const Outline::Node node = spot.outline[argument];
    if (!argument || (node.begin <= task.begin && task.end <= node.end)) return false;
    const Expr* given = argument->IgnoreParenImpCasts();
    if (const auto* address = dyn_cast<UnaryOperator>(given)) given = address->getSubExpr();
    const auto* member = dyn_cast<MemberExpr>(given);
    bool keeps = member && !member->getMemberDecl()->getType()->isReferenceType() &&
                 !argument->getType().isConstQualified() && mayGuard(member->getType(), spot);
    forEachEvaluated(argument, [&](const Stmt& part) {
      const auto* value = dyn_cast<Expr>(&part);
      keeps = keeps || (value && isOwnerOf(value->getType(), object, spot.callees)) ||
              (isa<LambdaExpr>(part) && mayGuard(value->getType(), spot));
    });
    return keeps;
  });
}

std::vector<Hazard> atCall(const Spot& spot, const CallExpr& call) {
  const FunctionDecl* callee = invocationOf(call)->callee;
  if (!classOf(callee) || !spot.tasks.isTask(call.getType())) return {};
  const Fate fate(spot, spot.function, call);
  if (!fate.isLetGo() || llvm::any_of(fate.receivers(), [&](const Stmt* receiver) {
        return isKeptBy(*receiver, call, *classOf(callee), spot);
      }))
    return {};
  // A local object is for dangling-argument, and a global one lasts.
  const auto [referent, isBorrowed] = lentBy(call, 0, spot.function, spot.callees);
  if (referent && !isBorrowed && identifierOf(referent->getType()->getAsCXXRecordDecl()) != "shared_ptr") return {};
  const Expr* owner = &call;
  forEachEvaluated(invocationOf(call)->arguments.front(), [&](const Stmt& part) {
    if (variableIn(&part) || (&part == referent && !isBorrowed)) owner = cast<Expr>(&part);
  });
  const std::optional<Note> note = fate.outlives(*owner);
  if (!note) return {};
  Hazard hazard = hazardOf(fate.withTaker({.coroutine = callee, .notes = {*note}}), spot);
  hazard.location = note->location;
  hazard.letsGo = true;
  return {hazard};
}

std::vector<Hazard> find(const Spot& spot) {
  if (const auto* call = dyn_cast<CallExpr>(&spot.stmt)) return atCall(spot, *call);
  const bool isBody = spot.paths && &spot.stmt == writtenBodyOf(spot.function);
  return isBody && classOf(&spot.function) ? inCoroutine(spot, *classOf(&spot.function)) : std::vector<Hazard>();
}

}  // namespace

extern const SourceRule kDanglingThis{
    {.id = "dangling-this",
     .summary = "A member coroutine that nobody awaits uses its object after a suspension",
     .description = "The frame holds only the pointer `this`. If the object is shared or counted, its last owner can "
                    "release it while the coroutine is suspended.",
     .remedy = "Hold an owner in the frame, as with `auto self = shared_from_this();`, or lock a weak pointer after "
               "the await.",
     .isCritical = true,
     .isOptional = true},
    find};

}  // namespace corosize
