#include "worker/tasks/contract.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include "worker/pointers/library_types.h"
#include "worker/tasks/vocabulary.h"

namespace corosize {

using namespace clang;

namespace {

/// Task types whose workings lie in a compiled library or in a scheduler, so that their classes do not show them.
struct Library {
  llvm::StringLiteral task;
  llvm::StringLiteral special;
  bool keepsExceptions = true;
  bool checksCancellation = false;
  bool resumesThroughQueue = false;
};

constexpr Library kLibraries[] = {
    // All of this_coro speaks to the outermost frame.
    {.task = "asio::awaitable", .special = "", .checksCancellation = true},
    {.task = "boost::asio::awaitable", .special = "", .checksCancellation = true},
    // A child inherits the executor and the locals. Awaiting one that could not be allocated throws.
    {.task = "async_simple::coro::Lazy", .special = " DispatchAwaitable DispatchAwaiter ForbidSignal "},
    {.task = "corosize::Task", .special = ""},
    {.task = "folly::coro::Task", .special = " co_safe_point_t NothrowAwaitable ScopeExitTask "},
    // Any exception becomes a kj::Exception, and the caller is an event at the front of the queue.
    {.task = "kj::Promise", .special = "", .keepsExceptions = false, .resumesThroughQueue = true},
};

const CXXRecordDecl* familyOf(const CXXRecordDecl* record) {
  const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
  return instance ? instance->getSpecializedTemplate()->getTemplatedDecl()->getCanonicalDecl()
         : record ? record->getCanonicalDecl()
                  : nullptr;
}

const Library* libraryOf(const CXXRecordDecl* task) {
  const auto* found = llvm::find_if(kLibraries, [&](const Library& library) {
    return task && familyOf(task)->getQualifiedNameAsString() == library.task;
  });
  return found == std::end(kLibraries) ? nullptr : found;
}

const FunctionDecl* calleeNamed(const Stmt* code, llvm::StringRef name) {
  const FunctionDecl* found = nullptr;
  forEachEvaluated(code, [&](const Stmt& stmt) {
    if (const auto call = invocationOf(stmt); call && !found && identifierOf(call->named) == name) found = call->named;
  });
  return found;
}

const CoroutineSuspendExpr& awaitIn(const Stmt* implicit) {
  return *cast<CoroutineSuspendExpr>(cast<Expr>(implicit)->IgnoreImplicit());
}

const FunctionDecl* suspenderOf(const CoroutineSuspendExpr& await) {
  return calleeNamed(await.getSuspendExpr(), "await_suspend");
}

bool hasAny(const llvm::StringSet<>& names, std::initializer_list<llvm::StringRef> words) {
  return llvm::any_of(words, [&](llvm::StringRef word) { return names.contains(word); });
}

/// Whether this await_suspend() runs another coroutine at once: it returns its handle, or resumes it.
bool transfers(const FunctionDecl* suspender, llvm::ArrayRef<const FunctionDecl*> own) {
  if (!suspender) return false;
  const QualType result = suspender->getReturnType();
  if (result->isVoidType() || result->isBooleanType()) return vocabularyOf(suspender, own).contains("resume");
  return true;
}

struct Parts {
  explicit Parts(const FunctionDecl& coroutine)
      : ast(coroutine.getASTContext()),
        body(*coroutineBodyOf(coroutine)),
        task(coroutine.getReturnType()->getAsCXXRecordDecl()),
        promise(body.getPromiseDecl()->getType()->getAsCXXRecordDecl()),
        ofTask(functionsWithin(task, promise)),
        own(functionsWithin(promise)) {
    llvm::append_range(own, ofTask);
  }

  /// Those of the task's awaiters, which are not the promise's.
  Functions named(llvm::StringRef name) const {
    const auto* last = dyn_cast_or_null<CXXMethodDecl>(suspenderOf(awaitIn(body.getFinalSuspendStmt())));
    return llvm::filter_to_vector<6>(ofTask, [&](const FunctionDecl* function) {
      return identifierOf(function) == name &&
             !(last && cast<Decl>(function->getDeclContext())->getLocation() == last->getParent()->getLocation());
    });
  }

  const ASTContext& ast;
  const CoroutineBodyStmt& body;
  const CXXRecordDecl* task;
  const CXXRecordDecl* promise;
  Functions ofTask;
  Functions own;
};

Reason whyNotOwned(const Parts& parts) {
  const CoroutineSuspendExpr& last = awaitIn(parts.body.getFinalSuspendStmt());
  const FunctionDecl* suspender = suspenderOf(last);
  if (constantReadiness(last, parts.ast) != false || !suspender || suspender->getReturnType()->isBooleanType() ||
      vocabularyOf(suspender, parts.own).contains("destroy"))
    return Code::FrameDestroysItself;
  // A destructor that asks anything but whether there is a frame lets some go.
  const llvm::StringSet<> ending = vocabularyOf(parts.task ? parts.task->getDestructor() : nullptr, parts.own);
  const bool asksMore =
      ending.contains(kChoice) && hasAny(ending, {"done", "promise", kSeveralFields, kGlobal, kUnseen});
  return !ending.contains("destroy") || ending.contains("detach") || asksMore ? Code::FrameOutlivesTask : Reason();
}

std::string nameOf(const FunctionDecl* function) { return function->getNameAsString(); }

/// What runs when the task is awaited, or ends, must leave the handle where a destructor will find it.
Reason whyMayGiveFrameAway(const Parts& parts) {
  const auto mayKeep = [](const llvm::StringSet<>& names) {
    return hasAny(names, {kGlobal, kUnseen, "push_back", "push_front", "push", "emplace_back", "insert", "release"});
  };
  Functions takers = llvm::filter_to_vector<6>(parts.own, [](const FunctionDecl* function) {
    return function->getOverloadedOperator() == OO_Coawait || identifierOf(function) == "await_transform";
  });
  if (parts.task)
    for (const NamedDecl* free :
         parts.task->getEnclosingNamespaceContext()->lookup(parts.ast.DeclarationNames.getCXXOperatorName(OO_Coawait)))
      if (const FunctionDecl* function = free->getAsFunction()) takers.push_back(function);
  for (const FunctionDecl* function : takers)
    if (mayKeep(vocabularyOf(function, parts.own))) return reason(Code::MayGiveFrameAway, nameOf(function));
  Functions starters = parts.named("await_suspend");
  llvm::append_range(starters, parts.named("await_ready"));
  for (const FunctionDecl* function : starters)
    if (const llvm::StringSet<> names = vocabularyOf(function, parts.own);
        mayKeep(names) || hasAny(names, {"exchange", "swap"}))
      return reason(Code::MayGiveFrameAway, nameOf(function));
  if (mayKeep(vocabularyOf(suspenderOf(awaitIn(parts.body.getFinalSuspendStmt())), parts.own)))
    return reason(Code::MayGiveFrameAway, "final_suspend");
  return {};
}

/// One more coroutine runs all of the promise once more. Only its allocation may be noticed.
Reason whyNoticed(const Parts& parts) {
  Functions machinery = parts.named("await_resume");
  const CoroutineBodyStmt& body = parts.body;
  for (const Stmt* step : std::initializer_list<const Stmt*>{body.getPromiseDecl()->getInit(), body.getReturnValue(),
                                                             body.getInitSuspendStmt(), body.getFinalSuspendStmt(),
                                                             body.getExceptionHandler()})
    forEachEvaluated(step, [&](const Stmt& stmt) {
      if (const auto call = invocationOf(stmt);
          call && call->named && !isStandard(*call->named) && !call->named->getBuiltinID())
        machinery.push_back(call->named);
    });
  for (const FunctionDecl* function : parts.own)
    if (identifierOf(function).starts_with("return_v")) machinery.push_back(function);
  if (const FunctionDecl* destructor = parts.promise->getDestructor()) machinery.push_back(destructor);
  for (const FunctionDecl* function : machinery)
    if (hasAny(vocabularyOf(function, parts.own), {kGlobal, kUnseen}))
      return reason(Code::PromiseHasEffects, nameOf(function));
  return {};
}

/// An awaiter that never lets its coroutine wait has been given the handle only to look at it.
bool onlyLooks(const FunctionDecl* suspender) {
  bool waits = !suspender || !suspender->getBody() || suspender->getReturnType()->isVoidType();
  forEachEvaluated(waits ? nullptr : suspender->getBody(), [&](const Stmt& stmt) {
    const auto* exit = dyn_cast<ReturnStmt>(&stmt);
    const Expr* value = exit && exit->getRetValue() ? exit->getRetValue()->IgnoreUnlessSpelledInSource() : nullptr;
    const auto* literal = dyn_cast_or_null<CXXBoolLiteralExpr>(value);
    const auto* name = dyn_cast_or_null<DeclRefExpr>(value);
    waits = waits || (value && !(literal && !literal->getValue()) && !(name && isa<ParmVarDecl>(name->getDecl())));
  });
  return !waits;
}

bool takesArguments(const Expr* call, unsigned fixed) {
  const auto invocation = call ? invocationOf(*call->IgnoreImplicit()) : std::nullopt;
  return invocation && llvm::any_of(llvm::drop_begin(invocation->arguments, fixed),
                                    [](const Expr* argument) { return !isa<CXXDefaultArgExpr>(argument); });
}

Reason whyNotLikeCall(const Parts& parts) {
  const CoroutineSuspendExpr& first = awaitIn(parts.body.getInitSuspendStmt());
  const Functions starters = parts.named("await_suspend");
  const bool startsAtOnce =
      constantReadiness(first, parts.ast) == true ||
      (vocabularyOf(suspenderOf(first)).empty() &&
       llvm::all_of(starters, [&](const FunctionDecl* starter) { return transfers(starter, parts.own); }));
  if (!startsAtOnce || !transfers(suspenderOf(awaitIn(parts.body.getFinalSuspendStmt())), parts.own))
    return Code::MayReschedule;
  if (takesArguments(parts.body.getPromiseDecl()->getInit(), 1) || takesArguments(parts.body.getAllocate(), 1))
    return Code::PromiseSeesArguments;
  const Reason noticed = whyNoticed(parts);
  return noticed.empty() ? whyMayGiveFrameAway(parts) : noticed;
}

}  // namespace

Reason whyFrameMayOutliveTask(const FunctionDecl& coroutine) {
  const Parts parts(coroutine);
  const bool detaches = llvm::any_of(
      parts.own, [](const FunctionDecl* function) { return identifierOf(function).contains_insensitive("detach"); });
  if (Reason why = whyNotOwned(parts); !why.empty()) return why;
  return detaches ? Code::FrameOutlivesTask : whyMayGiveFrameAway(parts);
}

Contract::Contract(const FunctionDecl& coroutine) : task_(familyOf(coroutine.getReturnType()->getAsCXXRecordDecl())) {
  if (const Library* library = libraryOf(task_)) {
    special_ = library->special;
    keepsExceptions = library->keepsExceptions;
    checksCancellation = library->checksCancellation;
    resumesThroughQueue = library->resumesThroughQueue;
    return;
  }
  const Parts parts(coroutine);
  const Functions resumers = parts.named("await_resume");
  const llvm::StringSet<> handling =
      vocabularyOf(calleeNamed(parts.body.getExceptionHandler(), "unhandled_exception"), parts.own);
  const bool stores = handling.contains("current_exception");
  keepsExceptions = stores && llvm::any_of(resumers, [&](const FunctionDecl* resumer) {
                      return vocabularyOf(resumer, parts.own).contains("rethrow_exception");
                    });
  const bool endsProgram = !stores && hasAny(handling, {"terminate", "abort", "__builtin_trap"});

  if (llvm::any_of(parts.own, [](const FunctionDecl* f) { return identifierOf(f) == "yield_value"; }))
    obstacle = Code::IsGenerator;
  else if (const Reason why = whyNotOwned(parts); !why.empty())
    obstacle = why;
  else if (resumers.empty() || parts.named("await_suspend").empty())
    obstacle = Code::CannotAwaitOwnKind;
  else if (parts.body.getReturnStmtOnAllocFailure())
    obstacle = Code::AllocationFailsQuietly;
  else if (parts.body.getExceptionHandler() && !keepsExceptions && !endsProgram)
    obstacle = Code::LosesExceptions;
  const auto weighs = [&](const FunctionDecl* resumer) { return vocabularyOf(resumer, parts.own).contains(kBoth); };
  if (handling.contains(kChoice))
    doubt = reason(Code::MayLoseExceptions, "unhandled_exception");
  else if (keepsExceptions && llvm::any_of(resumers, weighs))
    doubt = reason(Code::MayLoseExceptions, "await_resume");
  else
    doubt = whyNotLikeCall(parts);
}

bool Contract::addressesItsCoroutine(const CoroutineSuspendExpr& await) const {
  if (!isa<CoawaitExpr>(await)) return true;
  const CXXRecordDecl* operand = await.getOperand()->getType()->getAsCXXRecordDecl();
  if (special_) return operand && listed(*special_, identifierOf(operand));
  if (familyOf(operand) == task_) return false;
  return vocabularyOf(calleeNamed(await.getCommonExpr(), "await_transform")).contains("this") ||
         onlyLooks(suspenderOf(await)) || hasAny(vocabularyOf(suspenderOf(await)), {"promise", "destroy", "done"});
}

}  // namespace corosize
