#include "worker/lint/loans.h"

#include <clang/AST/ASTLambda.h>

#include "support/error.h"
#include "worker/tasks/promise.h"
#include "worker/uses/invocations.h"

namespace corosize {

using namespace clang;

namespace {

bool isCopyable(const CXXRecordDecl& record) {
  return record.hasSimpleCopyConstructor() || llvm::any_of(record.ctors(), [](const CXXConstructorDecl* constructor) {
           return constructor->isCopyConstructor() && !constructor->isDeleted() &&
                  constructor->getAccess() == AS_public;
         });
}

/// An explicit object parameter is number 0.
unsigned firstNumberOf(const FunctionDecl& function) {
  return function.hasCXXExplicitFunctionObjectParameter() ? 0 : 1;
}

}  // namespace

std::optional<unsigned> parameterWith(Referent referent, const FunctionDecl& function) {
  const VarDecl* variable = variableIn(referent.expr);
  if (referent.isBorrowed)
    return variable ? cast<ParmVarDecl>(variable)->getFunctionScopeIndex() + firstNumberOf(function) : 0;
  const auto holdsIt = [&](const LambdaCapture& capture) {
    return capture.getCaptureKind() == LCK_ByCopy && capture.getCapturedVar() == variable;
  };
  return isLambdaCallOperator(&function) && llvm::any_of(cast<CXXMethodDecl>(function).getParent()->captures(), holdsIt)
             ? std::optional(0U)
             : std::nullopt;
}

std::vector<Loan> loansThrough(const FunctionDecl& function, const LintContext& context) {
  std::vector<Loan> loans;
  for (const Stmt* stmt : context.callees.outlineOf(function).order()) {
    const auto* call = dyn_cast<CallExpr>(stmt);
    const FunctionDecl* callee = call ? invocationOf(*call)->callee : nullptr;
    if (!callee) continue;
    for (Loan loan : context.lending.loansOf(*callee, context)) {
      const Referent referent = lentBy(*call, loan.parameter, function, context.callees);
      // A closure that is taken by value still has the caller's references.
      const bool isClosure = !referent.isBorrowed && isa_and_nonnull<ParmVarDecl>(variableIn(referent.expr)) &&
                             variableIn(referent.expr)->getDeclContext() == &function && isLambdaCallOperator(callee) &&
                             isView(referent.expr->getType());
      const std::optional<unsigned> parameter =
          parameterWith({referent.expr, referent.isBorrowed || isClosure}, function);
      if (!parameter) continue;
      const Fate fate(context, function, *call, loan.isLetGo);
      if (fate.awaits().empty() &&
          !(fate.outlives(*referent.expr) && (fate.isLetGo() || context.tasks.isTask(function.getReturnType()))))
        continue;
      loan.parameter = *parameter;
      loan.isLetGo = fate.isLetGo() && !context.tasks.isTask(function.getReturnType());
      loan.notes.insert(loan.notes.begin(),
                        {context.naming.locate(call->getBeginLoc()), "the reference is passed on here"});
      const auto isSame = [&](const Loan& other) {
        return std::tie(other.parameter, other.coroutine, other.lent) ==
               std::tie(loan.parameter, loan.coroutine, loan.lent);
      };
      if (llvm::none_of(loans, isSame)) loans.push_back(fate.withTaker(std::move(loan)));
    }
  }
  return loans;
}

const std::vector<Loan>& Lending::loansOf(const FunctionDecl& function, const LintContext& context) {
  const auto [at, isNew] = loans_.try_emplace(function.getCanonicalDecl());
  if (!isNew) return at->second;
  const bool returnsTask = context.tasks.isTask(function.getReturnType());
  if (const FunctionDecl* plain = plainBodyOf(&function)) {
    if (!isStandard(*plain) && (returnsTask || !isInSystemHeader(*plain))) at->second = loansThrough(*plain, context);
  } else if (returnsTask || coroutineBodyOf(function)) {
    const auto* method = dyn_cast<CXXMethodDecl>(&function);
    if (method && method->isImplicitObjectMemberFunction()) at->second.push_back({0, &function, 0});
    for (const ParmVarDecl* parameter : function.parameters())
      if (const unsigned number = parameter->getFunctionScopeIndex() + firstNumberOf(function);
          parameter->getType()->isReferenceType() || isView(parameter->getType()))
        at->second.push_back({number, &function, number});
  }
  return at->second;
}

std::pair<const Expr*, QualType> argumentFor(const CallExpr& call, unsigned parameter, const ASTContext& ast) {
  const Invocation invocation = *invocationOf(call);
  const unsigned first = firstNumberOf(*invocation.callee);
  const unsigned index = parameter - (invocation.hasObject ? 0 : first);
  if (index >= invocation.arguments.size()) return {};
  const Expr* argument = invocation.arguments[index];
  if (parameter >= first) return {argument, invocation.callee->getParamDecl(parameter - first)->getType()};
  const QualType object = argument->getType();
  return {argument, object->isPointerType() ? object : ast.getLValueReferenceType(object)};
}

Referent lentBy(const CallExpr& call, unsigned parameter, const FunctionDecl& caller, Callees& callees) {
  const auto [argument, type] = argumentFor(call, parameter, callees.naming.ast());
  return argument ? referentOf(*argument, type, caller, callees) : Referent();
}

bool isLocalTo(const Expr& referent, const FunctionDecl& function) {
  const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&referent);
  const auto* local = dyn_cast_or_null<VarDecl>(temporary ? temporary->getExtendingDecl() : variableIn(&referent));
  return local ? local->hasLocalStorage() && local->getDeclContext() == &function && !local->isInitCapture()
               : temporary != nullptr;
}

Hazard hazardOf(const Loan& loan, const LintContext& context) {
  return {.notes = loan.notes,
          .callee = context.symbolOf(*loan.coroutine),
          .lent = loan.lent,
          .startsAtOnce = loan.startsAtOnce,
          .taker = loan.taker ? context.symbolOf(*loan.taker) : ""};
}

Fate::Fate(const LintContext& context, const FunctionDecl& function, const CallExpr& call, bool isLetGo)
    : context_(context), function_(function), call_(call), outline_(context.callees.outlineOf(function)) {
  if (isLetGo || call.getType()->isVoidType()) {
    task_ = {.from = outline_[&call].end, .detached = true};
    return;
  }
  task_ = followTask(call, outline_, context.tasks, context.callees);
  // `Detached spawn(Task task) { co_await task; }`
  if (const FunctionDecl* last = task_.receivers.empty() ? nullptr : invocationOf(*task_.receivers.back())->callee;
      last && task_.awaits.empty() && coroutineBodyOf(*last) &&
      (isUnawaitable(*last) || context.callees.isListed(context.callees.library.spawns, last)))
    std::tie(task_.detached, task_.taker) = std::pair(true, last);
  // A frame that ends by itself runs on when its future is dropped.
  const auto givesTask = [&](const Stmt* receiver) { return context.tasks.isTask(cast<Expr>(receiver)->getType()); };
  if (task_.awaits.empty() && !task_.stored && task_.until != Ownership::kForever &&
      context.tasks.endsByItself(call.getType()) && llvm::all_of(task_.receivers, givesTask))
    task_.detached = true;
}

std::optional<Note> Fate::outlives(const Expr& referent) const {
  const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(&referent);
  const auto* local = dyn_cast_or_null<VarDecl>(temporary ? temporary->getExtendingDecl() : variableIn(&referent));
  const bool endsAtOnce = temporary && !local;
  const Stmt* declaration = outline_.declarationOf(local);
  const Stmt* scope = declaration ? outline_[declaration].parent : writtenBodyOf(function_);
  const unsigned death = endsAtOnce ? outline_.fullExpressionEnd(&call_) : outline_[scope].end;

  if (!task_.awaits.empty() &&
      llvm::all_of(task_.awaits, [&](const Stmt* await) { return outline_[await].end > death; }))
    return noteAt(*task_.awaits.front(), "the task is awaited here, after the argument has ended");
  // What gets it may wait for it in the same expression: `co_await timeout(task)`, `sync_wait(task)`.
  for (const Stmt* at = outline_[&call_].parent; isa_and_nonnull<Expr>(at); at = outline_[at].parent)
    if (mayWait(*at)) return {};
  if (!task_.awaits.empty() || task_.mayBeFinished) return {};
  if (task_.until == Ownership::kForever) return noteAt(call_, "the task leaves the function");
  if (!task_.detached)
    return task_.until > death ? std::optional(noteAt(call_, "the task is kept for longer than the argument lives"))
                               : std::nullopt;
  if (!endsAtOnce && mayBeJoined(declaration ? outline_[declaration].end : 0, death)) return {};
  return noteAt(task_.receivers.empty() ? call_ : *task_.receivers.back(),
                "the task is let go here, and nothing waits for it");
}

Loan Fate::withTaker(Loan loan) const {
  Callees& callees = context_.callees;
  if (!task_.taker || callees.isListed(callees.library.spawns, task_.taker)) return loan;
  if (!task_.taker->isDefined()) loan.taker = task_.taker;
  loan.startsAtOnce = callees.reaches(task_.taker, [](const FunctionDecl& function) {
    return resumes(function) || (coroutineBodyOf(function) && !startsSuspended(*function.getDefinition()));
  }) == Answer::Yes;
  return loan;
}

/// Whether it may give other tasks their turn: `context.run()`, `thread.join()`. Another spawn does not.
bool Fate::mayWait(const Stmt& stmt) const {
  if (isa<CoroutineSuspendExpr>(stmt) ||
      context_.callees.waits(stmt) > (isa<CallExpr>(stmt) ? Answer::Perhaps : Answer::No))
    return true;
  return isa<CallExpr>(stmt) && &stmt != &call_ && !spawnsTask(stmt, context_.tasks, context_.callees) &&
         !llvm::is_contained(task_.receivers, &stmt) && !context_.tasks.isTask(cast<Expr>(stmt).getType()) &&
         context_.callees.mayRunOthers(*invocationOf(stmt));
}

/// Whether destroying it may finish or destroy the tasks that were given to it. A copy of an executor does neither.
bool Fate::endsTasks(QualType type) const {
  const CXXDestructorDecl* destructor = destructorOf(type);
  return destructor && !isStandard(*destructor) && !context_.tasks.isTask(type) &&
         (!isCopyable(*destructor->getParent()) || context_.callees.waits({destructor, destructor}) == Answer::Yes);
}

Note Fate::noteAt(const Stmt& where, const char* words) const {
  return {context_.naming.locate(where.getBeginLoc()), words};
}

/// Whether something may wait for a task that was given away, between these times.
bool Fate::mayBeJoined(unsigned birth, unsigned death) const {
  unsigned from = task_.from;
  for (const Stmt* loop = outline_[&call_].loop; loop && outline_[loop].begin > birth; loop = outline_[loop].loop)
    from = outline_[loop].begin;
  if (llvm::any_of(outline_.order(), [&](const Stmt* stmt) {
        return outline_[stmt].end > from && outline_[stmt].end <= death && mayWait(*stmt);
      }))
    return true;
  // So may the destructor of a handle that it gives, or of a pool that ends first.
  const auto endsFirst = [&](const Expr* argument) {
    const VarDecl* other = argument ? variableIn(argument->IgnoreParenImpCasts()) : nullptr;
    return outline_.declarationOf(other) && outline_[outline_.declarationOf(other)].end > birth &&
           endsTasks(other->getType());
  };
  const auto mayJoin = [&](const Stmt* receiver) {
    const QualType result = cast<Expr>(receiver)->getType();
    return llvm::any_of(invocationOf(*receiver)->arguments, endsFirst) ||
           ((task_.receivers.empty() || receiver == task_.receivers.back()) && result.isDestructedType() &&
            !context_.tasks.isTask(result));
  };
  return llvm::any_of(task_.receivers, mayJoin) || (!context_.tasks.isTask(call_.getType()) && mayJoin(&call_));
}

}  // namespace corosize
