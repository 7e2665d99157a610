#include "worker/tasks/ownership.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Support/MathExtras.h>

#include "worker/tasks/starters.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

/// It hands the task on without starting it.
bool isTransparent(const Invocation& call) {
  const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(call.named);
  return call.named &&
         ((constructor && constructor->isCopyOrMoveConstructor()) || identifierOf(call.named) == "await_transform" ||
          call.named->getOverloadedOperator() == OO_Coawait);
}

/// Whether the call can change the handle that a task holds, so that its frame ends elsewhere.
bool takesHandle(const Use& use) {
  const Expr& part = *use.expr;
  return isa<MemberExpr>(part) && identifierOf(part.getType()->getAsCXXRecordDecl()) == "coroutine_handle" &&
         !part.getType().isConstQualified() &&
         (!use.isObject() || (use.call.named && use.call.named->getOverloadedOperator() == OO_Equal));
}

/// Whether it, or a part of it, holds a task and has a destructor of the project's, which may finish that.
bool mayRunWhenDestroyed(QualType type, TaskTypes& tasks, Callees& callees) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || isStandard(*record) || !tasks.canOwn(type)) return false;
  const CXXDestructorDecl* destructor = record->getDestructor();
  if (!destructor || !destructor->isUserProvided())
    return llvm::any_of(record->fields(),
                        [&](const FieldDecl* field) { return mayRunWhenDestroyed(field->getType(), tasks, callees); });
  return !tasks.isTask(QualType(type->getBaseElementTypeUnsafe(), 0)) ||
         callees.waits({destructor, destructor}) == Answer::Yes || callees.reaches(destructor, resumes) != Answer::No;
}

class Follower {
 public:
  Follower(const Expr& call, const Outline& outline, TaskTypes& tasks, Callees& callees)
      : call_(call), outline_(outline), tasks_(tasks), callees_(callees) {
    llvm::copy_if(outline.order(), std::back_inserter(jumps_), llvm::IsaPred<GotoStmt, IndirectGotoStmt>);
  }

  Ownership run() && {
    result_.from = outline_[&call_].end;
    follow(call_, /*owned=*/true);
    result_.stored = !variables_.empty();
    result_.awaitedAtOnce = variables_.empty() && !result_.awaits.empty();
    // Nothing destroys it and nothing waits for it: it looks after itself.
    if (result_.awaits.empty() && result_.until != kForever && !call_.getType().isDestructedType()) {
      if (!result_.detached && result_.stored && result_.started) result_.hider = &call_;  // Unless it is run by hand.
      result_.detached = true;
    }
    if (result_.detached && !result_.hider && blocksLater()) result_.hider = &call_;
    // One expression makes the task of each element: `Worker workers[3];`
    for (const Stmt* at = &call_; isa_and_nonnull<Expr>(at); at = outline_[at].parent) {
      const auto* list = dyn_cast_or_null<InitListExpr>(outline_[at].parent);
      if (isa<CXXConstructExpr>(at))
        for (const auto* array = cast<Expr>(at)->getType()->getAsArrayTypeUnsafe(); array;
             array = array->getElementType()->getAsArrayTypeUnsafe())
          repeatFor(*array, 0);
      if (list && list->getArrayFiller() == at)
        repeatFor(*list->getType()->castAsArrayTypeUnsafe(), list->getNumInits());
      if (const auto* made = dyn_cast<CXXNewExpr>(at); made && made->isArray()) result_.many = true;
      if (const auto* copy = dyn_cast<ArrayInitLoopExpr>(at)) repeatFor(*copy->getType()->castAsArrayTypeUnsafe(), 0);
    }
    return std::move(result_);
  }

 private:
  static constexpr unsigned kForever = Ownership::kForever;

  void holdUntil(unsigned time) { result_.until = std::max(result_.until, time); }

  void repeatFor(const ArrayType& array, unsigned written) {
    if (const auto* fixed = dyn_cast<ConstantArrayType>(&array))
      result_.elements = llvm::SaturatingMultiply(result_.elements.value_or(1), fixed->getZExtSize() - written);
    else
      result_.many = true;
  }

  /// `child().start(callback)`
  bool isLaunch(const Invocation& call, const Expr& result) const {
    const Expr* object = call.arguments.front();
    return object && !object->IgnoreParenImpCasts()->isLValue() && tasks_.canOwn(object->getType()) &&
           result.getType()->isVoidType() &&
           (callees_.isListed(callees_.library.spawns, call.named) ||
            (call.callee && call.callee->isDefined() && !isStandard(*call.callee) && takesAway(call, object)));
  }

  bool takesAway(const Invocation& call, const Expr* argument) const {
    return callees_.takesAway(call, argument) != Answer::No;
  }

  /// `spawn(child()); done.wait();`, `spawn(context, child()); context.run();`
  bool blocksLater() const {
    return llvm::any_of(outline_.order(), [&](const Stmt* stmt) {
      const Answer waits = outline_[stmt].end > result_.from ? callees_.waits(*stmt) : Answer::No;
      return waits == Answer::Yes || (waits == Answer::Perhaps && !spawnsTask(*stmt, tasks_, callees_) &&
                                      !llvm::is_contained(result_.receivers, stmt));
    });
  }

  /// A shared pointer owns the task if the call has nowhere else to leave a copy.
  bool isOwnerMadeBy(const Invocation& call, const Expr& result, const Expr* task) {
    const auto isClosed = [&](const Expr* argument) {
      if (!argument || argument == task) return true;
      const QualType type = argument->getType();
      return type->isPointerType() ? type->getPointeeType().isConstQualified()
                                   : !argument->isLValue() || type.isConstQualified();
    };
    return result.isPRValue() && (tasks_.canOwn(result.getType()) ||
                                  (tasks_.shares(result.getType()) && llvm::all_of(call.arguments, isClosed)));
  }

  /// What is known of an expression on the way out from a task.
  struct Trail {
    bool owned = false;          ///< It is the task, and does not just refer to it.
    bool stays = false;          ///< What follows only refers to it.
    const Expr* bare = nullptr;  ///< A `new` whose pointer has no owner yet.
  };

  /// Goes from use to use, up to the statement. Returns whether the task ends up owned.
  bool follow(const Expr& start, bool owned) {
    holdUntil(outline_.fullExpressionEnd(&start));
    Trail trail{owned};
    Use use = useOf(start, outline_);
    for (; const auto* user = dyn_cast_or_null<Expr>(use.user); use = useOf(*user, outline_)) {
      if (use.kind == Use::Awaited) {
        result_.awaits.push_back(user);
        return trail.owned;
      }
      if (trail.owned && isa<CXXNewExpr>(user)) trail.bare = user;
      if ((isa<LambdaExpr>(user) && tasks_.shares(use.expr->getType())) || isa<CXXThrowExpr>(user))
        result_.hider = user;
      // Whatever keeps a reference to it may resume it, and leave it suspended.
      if (!trail.owned && llvm::is_contained({Use::Enclosed, Use::Stored, Use::Written}, use.kind))
        result_.started = true;
      if (use.kind == Use::Passed && leavesBy(use, trail)) return true;
    }

    if (trail.bare) result_.hider = trail.bare;
    if (trail.stays) return trail.owned;
    if (const auto* value = dyn_cast_or_null<StmtExpr>(outline_[use.user].parent);
        value && value->getSubStmt()->body_back() == use.expr && tasks_.canOwn(value->getType()))
      result_.hider = value;
    if (use.kind == Use::Returned) holdUntil(kForever);
    if (use.kind == Use::Bound) keepIn(*use.variable);
    return trail.owned;
  }

  /// Follows the task through a call. Returns whether it is gone with that.
  bool leavesBy(const Use& use, Trail& trail) {
    const Invocation& call = use.call;
    const auto& result = *cast<Expr>(use.user);
    const QualType type = use.expr->getType();
    const bool makesOwner = isOwnerMadeBy(call, result, use.expr);
    const bool given = !use.isObject() && !use.expr->isLValue() && !type.isConstQualified();
    result_.receivers.push_back(&result);
    if (makesOwner && type->isPointerType() && !use.isObject()) trail.bare = nullptr;
    // A function that gets a shared pointer may keep a copy.
    if (takesHandle(use) || (tasks_.shares(type) && !use.isObject() && !isTransparent(call))) result_.hider = &result;

    if (isTransparent(call)) {
      trail.owned = trail.owned || (makesOwner && !use.expr->isLValue());
    } else if (use.isObject() && !trail.stays && isLaunch(call, result)) {
      detachBy(use);
      if (llvm::any_of(llvm::drop_begin(call.arguments),
                       [&](const Expr* other) { return tasks_.canOwn(other->getType()); }))
        result_.hider = &result;  // `child().swap(kept)`
      return true;
    } else if (given && !trail.stays && !makesOwner && !(call.callee && coroutineBodyOf(*call.callee))) {
      if (trail.bare || (carriesFrame(type) && takesAway(call, use.expr))) {
        giveAway(use);
        return true;
      }
      result_.started = true;
      trail.stays = !result.isGLValue() || !tasks_.canOwn(result.getType());  // Otherwise it may be the task again.
      followHandOver(use);
    } else {
      result_.started = true;
      // `group.adopt(task)` may empty a variable that a loop then fills again.
      if (!given && !use.isObject() && !makesOwner && outline_[&result].loop && !type.isConstQualified() &&
          tasks_.isTask(type) && takesAway(call, use.expr) && keepsInReach(call, result))
        result_.hider = &result;
      // A coroutine takes nothing from a reference that it is given.
      const bool isPlain = plainBodyOf(call.callee) != nullptr;
      trail.owned = trail.owned || (given && makesOwner && isPlain && takesAway(call, use.expr));
      if (isPlain || !makesOwner || (given && takesAway(call, use.expr))) followHandOver(use);
      // A coroutine that nothing owns is a root, and takes the task along.
      if (trail.owned && given && !trail.stays && !result.getType().isDestructedType() &&
          outline_.fullExpressionEnd(&result) == outline_[&result].end)
        result_.detached = true;
    }
    return false;
  }

  void detachBy(const Use& use) {
    result_.detached = true;
    result_.taker = use.call.named;
    result_.mayBeFinished = callees_.takesAway(use.call, use.expr) == Answer::Perhaps;
    // The unit that has the body of any other taker speaks for it.
    if (result_.mayBeFinished && plainBodyOf(use.call.callee)) result_.hider = cast<Expr>(use.user);
  }

  /// A call that gets the task, and may change another owner, may leave it there: `std::swap(kept, task)`.
  void followHandOver(const Use& use) {
    if (use.expr->getType()->isArithmeticType()) return;
    const Invocation& call = use.call;
    const auto& where = *cast<Expr>(use.user);
    for (const Expr* other : call.arguments) {
      if (!other || other == use.expr) continue;
      const QualType type = other->isLValue() ? other->getType() : other->getType()->getPointeeType();
      if (type.isNull() || type.isConstQualified() || !tasks_.canOwn(type) || !takesAway(call, other)) continue;
      const ValueDecl* holder = originOf(other);
      const Stmt* declaration = outline_.declarationOf(holder);
      if (declaration && tasks_.canOwn(holder->getType()) && !repeatsFrom(where, *declaration))
        keepIn(*holder);
      else
        result_.hider = &where;
    }
  }

  /// Whether something of this type, made from a task, can hold its frame. What it yields or returns cannot.
  bool carriesFrame(QualType type) const {
    if (type->isPointerType())
      return !type->getPointeeType().isConstQualified() &&
             (type->isVoidPointerType() || type->getPointeeType()->isRecordType());
    return tasks_.canOwn(type) || identifierOf(type->getAsCXXRecordDecl()) == "coroutine_handle";
  }

  /// Whether the function may go on to wait for a task that it has given to `call`: through the result, or through
  /// something else that the call gets, as with `group.add(child()); co_await group.join();`.
  bool keepsInReach(const Invocation& call, const Expr& where) const {
    // Neither the standard library nor an assignment makes a root: they only store it.
    if (call.named && (isStandard(*call.named) || call.named->getOverloadedOperator() == OO_Equal)) return true;
    const Stmt* user = outline_[&where].parent;
    while (isa_and_nonnull<FullExpr, CXXBindTemporaryExpr, ParenExpr, CastExpr>(user)) user = outline_[user].parent;
    const bool isUsed = !user || isa<Expr, DeclStmt, ReturnStmt>(user);
    if (isUsed && (where.getType()->isRecordType() || where.getType()->isPointerType())) return true;

    return llvm::any_of(call.arguments, [&](const Expr* argument) {
      if (!argument || (!argument->isLValue() && !argument->getType()->isPointerType())) return false;
      const ValueDecl* origin = originOf(argument);
      const QualType type = argument->isLValue() ? argument->getType() : argument->getType()->getPointeeType();
      if (!origin || type.isConstQualified()) return false;
      if (outline_.declarationOf(origin) && (origin->getType().isDestructedType() || tasks_.canOwn(type))) return true;
      return llvm::any_of(outline_.order(), [&](const Stmt* stmt) {
        bool named = false;
        if (const auto* await = dyn_cast<CoawaitExpr>(stmt))
          forEachEvaluated(await->getOperand(), [&](const Stmt& part) {
            named = named || (isa<DeclRefExpr, MemberExpr>(part) && originOf(cast<Expr>(&part)) == origin);
          });
        return named;
      });
    });
  }

  /// When a loop starts that repeats `where` and not `declaration`. A jump backwards makes one too.
  std::optional<unsigned> repeatsFrom(const Stmt& where, const Stmt& declaration) const {
    const Outline::Node declared = outline_[&declaration];
    std::optional<unsigned> start;
    if (const Stmt* loop = outline_[&where].loop; loop && loop != declared.loop) start = outline_[loop].begin;
    for (const Stmt* jump : jumps_) {
      const auto* direct = dyn_cast<GotoStmt>(jump);
      const unsigned target = direct ? outline_[direct->getLabel()->getStmt()].begin : declared.end;
      if (target >= declared.end && target <= outline_[&where].begin && target < outline_[jump].begin)
        start = std::min(target, start.value_or(target));
    }
    return start;
  }

  /// A listed function makes a root of the task, whoever then waits for it through a listed awaitable.
  bool makesRoot(const Invocation& call, const Expr& result) const {
    return callees_.isListed(callees_.library.spawns, call.named) &&
           (result.getType()->isVoidType() ||
            isListed(callees_.library.awaitables, callees_.naming.type(result.getType())));
  }

  /// The task is moved into a function that returns no owner: into a local container, or out of our sight.
  void giveAway(const Use& use) {
    const Invocation& call = use.call;
    const auto& where = *cast<Expr>(use.user);
    // The promise keeps a result for whoever awaits this coroutine.
    if (llvm::is_contained({"return_value", "yield_value"}, identifierOf(call.named))) {
      result_.started = true;
      result_.hider = &where;
      return holdUntil(kForever);
    }
    const Expr* object = call.hasObject ? call.arguments.front() : nullptr;
    const ValueDecl* holder = object ? rootVariable(object) : nullptr;
    const Stmt* declaration = outline_.declarationOf(holder);
    if (!declaration || !tasks_.canOwn(holder->getType())) {
      detachBy(use);
      if (!makesRoot(call, where) && keepsInReach(call, where)) result_.hider = &where;
      return;
    }
    if (const std::optional<unsigned> start = repeatsFrom(where, *declaration)) {
      result_.many = true;
      result_.from = *start;
    }
    keepIn(*holder);
  }

  void keepIn(const ValueDecl& variable) {
    const Stmt* declaration = outline_.declarationOf(&variable);
    if (!declaration) result_.detached = true;
    if (!declaration) result_.hider = &call_;  // A static one.
    if (!declaration || !variables_.insert(&variable).second) return;
    const Outline::Node declared = outline_[declaration];
    const bool isOwner = tasks_.canOwn(variable.getType());
    if (isOwner && mayRunWhenDestroyed(variable.getType(), tasks_, callees_)) result_.started = true;
    bool movedOut = false;
    llvm::SmallVector<const DeclRefExpr*> uses(outline_.usesOf(&variable));
    if (const auto* bindings = dyn_cast<DecompositionDecl>(&variable))
      for (const BindingDecl* binding : bindings->flat_bindings()) llvm::append_range(uses, outline_.usesOf(binding));
    for (const DeclRefExpr* use : uses) {
      const bool certain = jumps_.empty() && outline_[use].arm == declared.arm && outline_[use].loop == declared.loop;
      if (outline_[use].end < result_.from) continue;
      const bool wasDetached = result_.detached;
      const bool moved = follow(*use, /*owned=*/false);
      // Only a task that has a variable to itself leaves with it.
      const bool leaves = moved && certain && isOwner && tasks_.isTask(variable.getType());
      if (!leaves && !wasDetached && std::exchange(result_.detached, false)) result_.started = true;
      movedOut = movedOut || leaves;
    }
    const Stmt* scope = declared.parent;
    while (isa_and_nonnull<LabelStmt, SwitchCase, AttributedStmt>(scope)) scope = outline_[scope].parent;
    if (!movedOut) holdUntil(outline_[scope].end);
  }

  const Expr& call_;
  const Outline& outline_;
  TaskTypes& tasks_;
  Callees& callees_;
  std::vector<const Stmt*> jumps_;
  Ownership result_;
  llvm::SmallPtrSet<const ValueDecl*, 4> variables_;
};

}  // namespace

Ownership followTask(const Expr& call, const Outline& outline, TaskTypes& tasks, Callees& callees) {
  return Follower(call, outline, tasks, callees).run();
}

bool mayBeLaunched(const Ownership& ownership, TaskTypes& tasks, Callees& callees) {
  return llvm::any_of(ownership.receivers, [&](const Stmt* receiver) {
    const Invocation call = *invocationOf(*receiver);
    const auto& result = *cast<Expr>(receiver);
    // The standard library has no executor, and what returns an owner is followed further.
    if ((call.named && isStandard(*call.named)) || tasks.canOwn(result.getType())) return false;
    return llvm::any_of(call.arguments, [&](const Expr* argument) {
      return argument && tasks.canOwn(argument->getType()) && !argument->getType().isConstQualified() &&
             callees.takesAway(call, argument) != Answer::No;
    });
  });
}

Answer keepsGivenTask(const FunctionDecl& definition, TaskTypes& tasks, Callees& callees) {
  Answer keeps = Answer::Yes;
  for (const ParmVarDecl* parameter : definition.parameters())
    if (tasks.isOwnedBy(*parameter)) keeps = std::min(keeps, callees.takesAway(definition, *parameter));
  return keeps;
}

bool mayRunGivenTask(const FunctionDecl& definition, TaskTypes& tasks, Callees& callees) {
  if (llvm::none_of(definition.parameters(), [&](const ParmVarDecl* p) { return tasks.isOwnedBy(*p); })) return false;
  // Any function but the standard's may run the queue that the task has gone to.
  return keepsGivenTask(definition, tasks, callees) != Answer::Yes ||
         llvm::any_of(callees.outlineOf(definition).order(), [](const Stmt* stmt) {
           const auto call = isa<CallExpr>(stmt) ? invocationOf(*stmt) : std::nullopt;
           return call && !(call->named && isStandard(*call->named));
         });
}

bool spawnsTask(const Stmt& stmt, TaskTypes& tasks, Callees& callees) {
  const auto call = invocationOf(stmt);
  return call && llvm::any_of(call->arguments, [&](const Expr* given) {
           return given && !given->isLValue() && tasks.isTask(given->getType()) &&
                  callees.takesAway(*call, given) == Answer::Yes;
         });
}

}  // namespace corosize
