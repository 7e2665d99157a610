// dangling-argument and dangling-capture: does a task outlive something that it was lent?
//
// Whether the coroutine uses that after it has suspended is for its own unit to say.
#include <clang/AST/ASTLambda.h>

#include "support/error.h"
#include "worker/lint/closures.h"
#include "worker/lint/loans.h"
#include "worker/tasks/promise.h"
#include "worker/uses/mentions.h"

namespace corosize {

using namespace clang;

namespace {

/// Whether something calls it that the rule cannot follow, as with the handler of an event.
bool isCalledIndirectly(const Spot& spot) {
  const auto isNoCall = [&](const Mention& mention) {
    const Outline& outline = spot.callees.outlineOf(*mention.function);
    return isa_and_nonnull<UnaryOperator>(outline[mention.expr].parent) ||
           (isa<DeclRefExpr>(mention.expr) && useOf(*mention.expr, outline).kind != Use::Read);
  };
  const llvm::ArrayRef<Mention> mentions = spot.mentions.of(spot.function);
  return (isLambdaCallOperator(&spot.function) && mentions.empty()) || llvm::any_of(mentions, isNoCall);
}

/// Its callers cannot wait for it, and such a parameter takes a temporary without a word.
std::vector<Hazard> ofHandler(const Spot& spot) {
  std::vector<Hazard> hazards;
  if (!isUnawaitable(spot.function) || !isCalledIndirectly(spot)) return hazards;
  for (const Loan& loan : spot.lending.loansOf(spot.function, spot)) {
    const ParmVarDecl* parameter =
        loan.lent == 0
            ? nullptr
            : spot.function.getParamDecl(loan.lent - 1 + spot.function.hasCXXExplicitFunctionObjectParameter());
    const QualType type = parameter ? parameter->getType() : QualType();
    if (!parameter || type->isPointerType() ||
        (type->isLValueReferenceType() && !type->getPointeeType().isConstQualified()))
      continue;
    Hazard& hazard = hazards.emplace_back(hazardOf(loan, spot));
    hazard.location = spot.naming.locate(parameter->getLocation());
    hazard.message =
        text("`{0}` refers to an argument of a caller that cannot wait for this coroutine", parameter->getName());
  }
  return hazards;
}

std::vector<Hazard> find(const Spot& spot, bool closures) {
  if (spot.paths && &spot.stmt == writtenBodyOf(spot.function) && !closures) return ofHandler(spot);
  const auto* call = dyn_cast<CallExpr>(&spot.stmt);
  const FunctionDecl* callee = call ? invocationOf(*call)->callee : nullptr;
  if (!callee) return {};
  std::vector<Hazard> hazards;
  for (const Loan& loan : spot.lending.loansOf(*callee, spot)) {
    const auto [referent, isBorrowed] = lentBy(*call, loan.parameter, spot.function, spot.callees);
    if (!referent || isBorrowed || !isLocalTo(*referent, spot.function)) continue;
    const CXXRecordDecl* record = referent->getType()->getAsCXXRecordDecl();
    const bool isClosure = record && record->isLambda();
    // A coroutine can keep its own shared object alive, so that is for dangling-this.
    if (isClosure != closures || (record && record->hasDefinition() && record->isEmpty()) ||
        (loan.lent == 0 && identifierOf(record) == "shared_ptr"))
      continue;
    const Fate fate(spot, spot.function, *call, loan.isLetGo);
    const std::optional<Note> note = fate.outlives(*referent);
    if (!note) continue;
    const std::string name = text("`{0}`", spot.naming.excerpt(referent->getSourceRange()));
    const bool isTemporary = isa<MaterializeTemporaryExpr>(referent);
    const bool isWrittenHere = isTemporary && spot.outline[referent].begin > spot.outline[call].begin;
    Hazard& hazard = hazards.emplace_back(hazardOf(fate.withTaker(loan), spot));
    // That of a default argument stands at the parameter.
    const SourceLocation start = referent->getBeginLoc();
    bool isInCall = isWrittenHere && start.isValid();
    for (const Stmt* at = referent; at; at = spot.outline[at].parent)
      isInCall = isInCall && !isa<CXXDefaultArgExpr>(at);
    hazard.location = spot.naming.locate(isInCall ? start : call->getBeginLoc());
    hazard.message = text("{0} ends {1}, and the task that refers to it runs on",
                          isClosure ? (isTemporary ? "this closure" : "the closure " + name)
                                    : (isTemporary ? "the temporary " : "") + name,
                          isWrittenHere ? "with its statement" : "with its scope");
    hazard.notes.insert(hazard.notes.begin(), *note);
  }
  return hazards;
}

std::vector<Hazard> findCaptures(const Spot& spot) {
  const auto* lambda = dyn_cast<LambdaExpr>(&spot.stmt);
  if (!lambda || lambda->capture_size() == 0) return find(spot, /*closures=*/true);
  const FunctionTemplateDecl* generic = lambda->getDependentCallOperator();
  const FunctionDecl* body = !generic                             ? lambda->getCallOperator()
                             : generic->specializations().empty() ? nullptr
                                                                  : *generic->specializations().begin();
  if (!body || !(coroutineBodyOf(*body) || spot.tasks.isTask(body->getReturnType()))) return {};
  std::vector<Hazard> hazards;
  for (const Loan& loan : spot.lending.loansOf(*body, spot)) {
    const std::optional<ClosureEnd> end = loan.parameter == 0 ? endOf(*lambda, spot) : std::nullopt;
    if (!end) continue;
    Hazard& hazard = hazards.emplace_back(hazardOf(loan, spot));
    hazard.location = spot.naming.locate(lambda->getBeginLoc());
    hazard.message = "this closure can end while the task that uses its captures is suspended";
    hazard.notes.insert(hazard.notes.begin(), end->note);
    hazard.startsAtOnce = hazard.startsAtOnce || end->isReplaced;
  }
  return hazards;
}

}  // namespace

extern const SourceRule kDanglingCapture{
    {.id = "dangling-capture",
     .summary = "A coroutine lambda uses a capture after its closure has ended",
     .description =
         "Captures live in the closure, not in the frame, so a task that outlives the closure reads freed memory.",
     .remedy =
         "Pass the values as parameters, take the closure by value with `this auto`, or keep it until the task ends.",
     .isCritical = true,
     .isOptional = true},
    findCaptures};

extern const SourceRule kDanglingArgument{
    {.id = "dangling-argument",
     .summary = "A task outlives an argument that it refers to",
     .description =
         "A reference or a view is copied into the frame, and its object is not. The coroutine uses it after "
         "a suspension, when the caller has destroyed it.",
     .remedy = "Take the parameter by value, or await the task while the argument lives.",
     .isCritical = true,
     .isOptional = true},
    [](const Spot& spot) { return find(spot, /*closures=*/false); }};

}  // namespace corosize
