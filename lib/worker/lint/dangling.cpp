// dangling-argument and dangling-capture: does a task outlive something that it was lent?
//
// Whether the coroutine uses that after it has suspended is for its own unit to say.
#include <clang/AST/ASTLambda.h>

#include "support/error.h"
#include "worker/frontend/naming.h"
#include "worker/lint/source_rule.h"
#include "worker/pointers/library_types.h"
#include "worker/tasks/ownership.h"
#include "worker/uses/callees.h"
#include "worker/uses/invocations.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

bool isCopyable(const CXXRecordDecl& record) {
  return record.hasSimpleCopyConstructor() || llvm::any_of(record.ctors(), [](const CXXConstructorDecl* constructor) {
           return constructor->isCopyConstructor() && !constructor->isDeleted() &&
                  constructor->getAccess() == AS_public;
         });
}

class Loans {
 public:
  explicit Loans(const Spot& spot)
      : spot_(spot),
        outline_(spot.outline),
        task_(followTask(cast<Expr>(spot.stmt), spot.outline, spot.tasks, spot.callees)) {}

  /// What becomes of the task, if it outlives `referent`.
  std::optional<Note> outlives(const Expr& referent) const {
    const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&referent);
    const auto* local = dyn_cast_or_null<VarDecl>(temporary ? temporary->getExtendingDecl() : variableIn(&referent));
    if (!(local ? local->hasLocalStorage() && local->getDeclContext() == &spot_.function : temporary != nullptr))
      return {};
    const Stmt* declaration = outline_.declarationOf(local);
    const Stmt* scope = declaration ? outline_[declaration].parent : writtenBodyOf(spot_.function);
    const unsigned death = local ? outline_[scope].end : outline_.fullExpressionEnd(&spot_.stmt);

    if (!task_.awaits.empty() &&
        llvm::all_of(task_.awaits, [&](const Stmt* await) { return outline_[await].end > death; }))
      return noteAt(*task_.awaits.front(), "the task is awaited here, after that has ended");
    // What gets it may wait for it in the same expression: `co_await timeout(task)`, `sync_wait(task)`.
    for (const Stmt* at = outline_[&spot_.stmt].parent; isa_and_nonnull<Expr>(at); at = outline_[at].parent)
      if (mayWait(*at)) return {};
    if (!task_.awaits.empty() || task_.mayBeFinished) return {};
    if (task_.until == Ownership::kForever) return noteAt(spot_.stmt, "the task leaves the function");
    if (!task_.detached)
      return task_.until > death ? noteAt(spot_.stmt, "the task is kept for longer than that") : std::nullopt;
    if (local && mayBeJoined(declaration ? outline_[declaration].end : 0, death)) return {};
    return noteAt(task_.receivers.empty() ? spot_.stmt : *task_.receivers.back(),
                  "the task is let go here, and nothing waits for it");
  }

  /// The function that is taken to let the task go, if its body is not in this unit.
  const FunctionDecl* unseenTaker() const {
    const bool isKnown =
        !task_.taker || task_.taker->isDefined() || spot_.callees.isListed(spot_.callees.library.spawns, task_.taker);
    return isKnown ? nullptr : task_.taker;
  }

  /// Whether the function that takes the task may start it before it returns.
  bool mayStartAtOnce() const {
    return task_.taker && !spot_.callees.isListed(spot_.callees.library.spawns, task_.taker) &&
           spot_.callees.reaches(task_.taker, [](const FunctionDecl& function) {
             return resumes(function) || (coroutineBodyOf(function) && !startsSuspended(*function.getDefinition()));
           }) == Answer::Yes;
  }

 private:
  /// Whether it may give other tasks their turn: `context.run()`, `thread.join()`. Another spawn does not.
  bool mayWait(const Stmt& stmt) const {
    if (isa<CoroutineSuspendExpr>(stmt) ||
        spot_.callees.waits(stmt) > (isa<CallExpr>(stmt) ? Answer::Perhaps : Answer::No))
      return true;
    return isa<CallExpr>(stmt) && !spawnsTask(stmt, spot_.tasks, spot_.callees) &&
           !llvm::is_contained(task_.receivers, &stmt) && !spot_.tasks.isTask(cast<Expr>(stmt).getType()) &&
           spot_.callees.mayRunOthers(*invocationOf(stmt));
  }

  /// Whether destroying it may finish or destroy the tasks that were given to it. A copy of an executor does neither.
  bool endsTasks(QualType type) const {
    const CXXDestructorDecl* destructor = destructorOf(type);
    return destructor && !isStandard(*destructor) && !spot_.tasks.isTask(type) &&
           (!isCopyable(*destructor->getParent()) || spot_.callees.waits({destructor, destructor}) == Answer::Yes);
  }

  std::optional<Note> noteAt(const Stmt& where, const char* words) const {
    return Note{spot_.naming.locate(where.getBeginLoc()), words};
  }

  /// Whether something may wait for a task that was given away, between these times.
  bool mayBeJoined(unsigned birth, unsigned death) const {
    unsigned from = task_.from;
    for (const Stmt* loop = outline_[&spot_.stmt].loop; loop && outline_[loop].begin > birth;
         loop = outline_[loop].loop)
      from = outline_[loop].begin;
    if (llvm::any_of(outline_.order(), [&](const Stmt* stmt) {
          return outline_[stmt].end > from && outline_[stmt].end <= death && mayWait(*stmt);
        }))
      return true;
    // So may the destructor of a handle that it gives, or of a pool that ends first.
    return llvm::any_of(task_.receivers, [&](const Stmt* receiver) {
      const auto endsFirst = [&](const Expr* argument) {
        const VarDecl* other = argument ? variableIn(argument->IgnoreParenImpCasts()) : nullptr;
        return outline_.declarationOf(other) && outline_[outline_.declarationOf(other)].end > birth &&
               endsTasks(other->getType());
      };
      const QualType result = cast<Expr>(receiver)->getType();
      return llvm::any_of(invocationOf(*receiver)->arguments, endsFirst) ||
             (receiver == task_.receivers.back() && result.isDestructedType() && !spot_.tasks.isTask(result));
    });
  }

  const Spot& spot_;
  const Outline& outline_;
  const Ownership task_;
};

std::vector<Hazard> find(const Spot& spot, bool closures) {
  const auto* expr = dyn_cast<CallExpr>(&spot.stmt);
  if (!expr || !expr->isPRValue() || !expr->getType()->isRecordType()) return {};
  const Invocation call = *invocationOf(*expr);
  const FunctionDecl* callee = call.callee;
  const FunctionDecl* definition = callee ? callee->getDefinition() : nullptr;
  if (!callee || !(definition ? coroutineBodyOf(*definition) != nullptr : spot.tasks.isTask(expr->getType())))
    return {};
  const unsigned skipped = callee->hasCXXExplicitFunctionObjectParameter() ? 1 : 0;
  const bool hasObject = call.hasObject || skipped != 0;
  std::optional<Loans> loans;
  std::vector<Hazard> hazards;
  for (const auto [index, argument] : llvm::enumerate(call.arguments)) {
    const unsigned number = index + (hasObject ? 0 : 1);
    const bool isClosure = number == 0 && isLambdaCallOperator(callee);
    if (!argument || isClosure != closures || number + skipped > callee->getNumParams()) continue;
    const QualType type = number + skipped != 0 ? callee->getParamDecl(number + skipped - 1)->getType()
                          : argument->getType()->isPointerType()
                              ? argument->getType()
                              : spot.naming.ast().getLValueReferenceType(argument->getType());
    const Expr* referent = referentOf(*argument, type);
    const CXXRecordDecl* record = referent ? referent->getType()->getAsCXXRecordDecl() : nullptr;
    if (!referent || (record && record->hasDefinition() && record->isEmpty())) continue;
    const std::optional<Note> fate = (loans ? *loans : loans.emplace(spot)).outlives(*referent);
    if (!fate) continue;
    const std::string name = text("`{0}`", spot.naming.excerpt(referent->getSourceRange()));
    const bool isTemporary = isa<MaterializeTemporaryExpr>(referent);
    hazards.push_back(
        {.location = spot.naming.locate(isTemporary && referent->getBeginLoc().isValid() ? referent->getBeginLoc()
                                                                                         : expr->getBeginLoc()),
         .message = text("{0} ends {1}, and the task that refers to it runs on",
                         isClosure ? (isTemporary ? "this closure" : "the closure " + name)
                                   : (isTemporary ? "the temporary " : "") + name,
                         isTemporary ? "with its statement" : "with its scope"),
         .notes = {*fate},
         .callee = spot.symbolOf(*callee),
         .lent = number,
         .startsAtOnce = loans->mayStartAtOnce()});
    if (const FunctionDecl* taker = loans->unseenTaker()) hazards.back().taker = spot.symbolOf(*taker);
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
    [](const Spot& spot) { return find(spot, /*closures=*/true); }};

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
