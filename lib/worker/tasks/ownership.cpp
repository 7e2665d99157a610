#include "worker/tasks/ownership.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Support/MathExtras.h>

#include "worker/tasks/custody.h"
#include "worker/tasks/starters.h"

namespace corosize {

using namespace clang;

namespace {

const ValueDecl* rootVariable(const Expr* expr) {
  while (true) {
    expr = expr->IgnoreParenImpCasts();
    const auto call = invocationOf(*expr);
    if (const auto* member = dyn_cast<MemberExpr>(expr); member && !member->isArrow())
      expr = member->getBase();
    else if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr))
      expr = element->getBase();
    else if (call && call->hasObject && expr->isGLValue())
      expr = call->arguments.front();
    else
      return isa<DeclRefExpr>(expr) ? cast<DeclRefExpr>(expr)->getDecl() : nullptr;
  }
}

/// The variable or member through which `expr` reaches an object, by whatever pointers.
const ValueDecl* originOf(const Expr* expr) {
  const ValueDecl* origin = nullptr;
  forEachEvaluated(expr, [&](const Stmt& part) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&part); name && !origin && isa<VarDecl, BindingDecl>(name->getDecl()))
      origin = name->getDecl();
    if (const auto* member = dyn_cast<MemberExpr>(&part);
        member && !origin && isa<CXXThisExpr>(member->getBase()->IgnoreImpCasts()))
      origin = dyn_cast<FieldDecl>(member->getMemberDecl());
  });
  return origin;
}

/// Our own runtime's `spawn`, which is known to make a root whoever waits for it.
bool isRuntimeSpawn(const Invocation& call) {
  return identifierOf(call.named).starts_with("spawn") &&
         call.named->getQualifiedNameAsString().starts_with("corosize::");
}

/// It hands the task on without starting it.
bool isTransparent(const Invocation& call) {
  const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(call.named);
  return call.named &&
         (isIdentity(call.named) || (constructor && constructor->isCopyOrMoveConstructor()) ||
          identifierOf(call.named) == "await_transform" || call.named->getOverloadedOperator() == OO_Coawait);
}

/// Whether the call can change the handle that a task holds, so that its frame ends elsewhere.
bool takesHandle(const Invocation& call, const Expr& part, bool isObject) {
  return isa<MemberExpr>(part) && identifierOf(part.getType()->getAsCXXRecordDecl()) == "coroutine_handle" &&
         !part.getType().isConstQualified() &&
         (!isObject || (call.named && call.named->getOverloadedOperator() == OO_Equal));
}

/// Whether it, or a part of it, holds a task and has a destructor of the project's, which may finish that.
bool mayRunWhenDestroyed(QualType type, TaskTypes& tasks) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || isStandard(*record) || !tasks.canOwn(type)) return false;
  const CXXDestructorDecl* destructor = record->getDestructor();
  if (!destructor || !destructor->isUserProvided())
    return llvm::any_of(record->fields(),
                        [&](const FieldDecl* field) { return mayRunWhenDestroyed(field->getType(), tasks); });
  bool resumes = !tasks.isTask(QualType(type->getBaseElementTypeUnsafe(), 0));
  forEachEvaluated(destructor->getBody(), [&](const Stmt& part) {
    if (const auto call = invocationOf(part))
      resumes = resumes || identifierOf(call->named) == "resume" || blocks(*call);
  });
  return resumes;
}

class Follower {
 public:
  Follower(const Expr& call, const Outline& outline, TaskTypes& tasks) : call_(call), outline_(outline), tasks_(tasks) {
    llvm::copy_if(outline.order(), std::back_inserter(jumps_), llvm::IsaPred<GotoStmt, IndirectGotoStmt>);
  }

  Ownership run() && {
    result_.from = outline_[&call_].end;
    follow(&call_, /*owned=*/true);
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
           result.getType()->isVoidType() && call.callee && call.callee->isDefined() && !isStandard(*call.callee) &&
           takesAway(call, object);
  }

  /// `spawn(child()); done.wait();`, `spawn(context, child()); context.run();`
  bool blocksLater() const {
    return llvm::any_of(outline_.order(), [&](const Stmt* stmt) {
      const auto call = outline_[stmt].end > result_.from ? invocationOf(*stmt) : std::nullopt;
      return call && (blocks(*call) || (identifierOf(call->named) == "run" && call->hasObject &&
                                        !llvm::is_contained(result_.receivers, stmt)));
    });
  }

  /// A shared pointer owns the task if the call has nowhere else to leave a copy.
  bool isOwnerMadeBy(const Invocation& call, const Expr& result, const Stmt* task) {
    const auto isClosed = [&](const Expr* argument) {
      if (!argument || argument == task) return true;
      const QualType type = argument->getType();
      return type->isPointerType() ? type->getPointeeType().isConstQualified()
                                   : !argument->isLValue() || type.isConstQualified();
    };
    return result.isPRValue() && (tasks_.canOwn(result.getType()) ||
                                  (tasks_.shares(result.getType()) && llvm::all_of(call.arguments, isClosed)));
  }

  /// Climbs from `at`, which is the task if `owned` and otherwise refers to it. Returns whether it ends up owned.
  bool follow(const Stmt* at, bool owned) {
    holdUntil(outline_.fullExpressionEnd(at));
    const Expr* bare = nullptr;  // A `new` whose pointer has no owner yet.
    bool stays = false;          // What follows only refers to it.
    for (const Stmt* parent; (parent = outline_[at].parent) && isa<Expr>(parent); at = parent) {
      if (isa<CoroutineSuspendExpr>(parent)) {
        result_.awaits.push_back(parent);
        return owned;
      }
      if (owned && isa<CXXNewExpr>(parent)) bare = cast<Expr>(parent);
      const bool isShared = tasks_.shares(cast<Expr>(at)->getType());
      if ((isShared && isa<LambdaExpr>(parent)) || isa<CXXThrowExpr>(parent)) result_.hider = cast<Expr>(parent);
      // Whatever keeps a reference to it may resume it, and leave it suspended.
      if (!owned && (isa<InitListExpr, CXXParenListInitExpr, LambdaExpr>(parent) ||
                     (isa<BinaryOperator>(parent) && cast<BinaryOperator>(parent)->isAssignmentOp())))
        result_.started = true;
      const auto call = invocationOf(*parent);
      if (!call) continue;
      const auto& expr = *cast<Expr>(parent);
      const bool makesOwner = isOwnerMadeBy(*call, expr, at);
      const bool isObject = call->hasObject && (call->arguments.front() == at ||
                                                (isa<MemberExpr>(at) && !llvm::is_contained(call->arguments, at)));
      const bool given = !isObject && !cast<Expr>(at)->isLValue() && !cast<Expr>(at)->getType().isConstQualified();
      result_.receivers.push_back(parent);
      if (makesOwner && cast<Expr>(at)->getType()->isPointerType()) bare = nullptr;
      if (isShared && !isObject && !isTransparent(*call)) result_.hider = &expr;  // It may keep a copy.
      if (takesHandle(*call, *cast<Expr>(at), isObject)) result_.hider = &expr;
      if (isTransparent(*call)) {
        owned = owned || (makesOwner && !cast<Expr>(at)->isLValue());
      } else if (isObject && !stays && isLaunch(*call, expr)) {
        result_.detached = true;
        if (llvm::any_of(llvm::drop_begin(call->arguments),
                         [&](const Expr* other) { return tasks_.canOwn(other->getType()); }))
          result_.hider = &expr;  // `child().swap(kept)`
        return true;
      } else if (given && !stays && !makesOwner && !(call->callee && coroutineBodyOf(*call->callee))) {
        if (bare || (carriesFrame(cast<Expr>(at)->getType()) && takesAway(*call, at))) {
          giveAway(*call, expr);
          return true;
        }
        result_.started = true;
        stays = !expr.isGLValue() || !tasks_.canOwn(expr.getType());  // Otherwise it may be the task again.
        followHandOver(*call, expr, at);
      } else {
        result_.started = true;
        // `group.adopt(task)` may empty a variable that a loop then fills again.
        const QualType type = cast<Expr>(at)->getType();
        if (!given && !isObject && !makesOwner && outline_[parent].loop && !type.isConstQualified() &&
            tasks_.isTask(type) && takesAway(*call, at) && keepsInReach(*call, expr))
          result_.hider = &expr;
        // A coroutine takes nothing from a reference that it is given.
        const bool isPlain = plainBodyOf(call->callee) != nullptr;
        owned = owned || (given && makesOwner && isPlain && takesAway(*call, at));
        if (isPlain || !makesOwner || (given && takesAway(*call, at))) followHandOver(*call, expr, at);
        // A coroutine that nothing owns is a root, and takes the task along.
        if (owned && given && !stays && !expr.getType().isDestructedType() &&
            outline_.fullExpressionEnd(parent) == outline_[parent].end)
          result_.detached = true;
      }
    }

    if (bare) result_.hider = bare;
    if (stays) return owned;
    const Stmt* statement = outline_[at].parent;
    if (const auto* value = dyn_cast_or_null<StmtExpr>(outline_[statement].parent);
        value && value->getSubStmt()->body_back() == at && tasks_.canOwn(value->getType()))
      result_.hider = value;
    if (!statement || isa<ReturnStmt>(statement)) holdUntil(kForever);  // A member's initialiser has no parent.
    if (const auto* declaration = dyn_cast_or_null<DeclStmt>(statement))
      for (const Decl* decl : declaration->decls())
        if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->getInit() == at) keepIn(*variable);
    return owned;
  }

  /// A call that gets the task, and may change another owner, may leave it there: `std::swap(kept, task)`.
  void followHandOver(const Invocation& call, const Expr& where, const Stmt* task) {
    if (cast<Expr>(task)->getType()->isArithmeticType()) return;
    const auto* member = dyn_cast<MemberExpr>(task);
    for (const Expr* other : call.arguments) {
      if (!other || other == task || (member && other == member->getBase())) continue;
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

  /// The task is moved into a function that returns no owner: into a local container, or out of our sight.
  void giveAway(const Invocation& call, const Expr& where) {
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
      result_.detached = true;
      if (!isRuntimeSpawn(call) && keepsInReach(call, where)) result_.hider = &where;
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
    if (isOwner && mayRunWhenDestroyed(variable.getType(), tasks_)) result_.started = true;
    bool movedOut = false;
    llvm::SmallVector<const DeclRefExpr*> uses(outline_.usesOf(&variable));
    if (const auto* bindings = dyn_cast<DecompositionDecl>(&variable))
      for (const BindingDecl* binding : bindings->flat_bindings()) llvm::append_range(uses, outline_.usesOf(binding));
    for (const DeclRefExpr* use : uses) {
      const bool certain = jumps_.empty() && outline_[use].arm == declared.arm && outline_[use].loop == declared.loop;
      if (outline_[use].end < result_.from) continue;
      const bool wasDetached = result_.detached;
      const bool moved = follow(use, /*owned=*/false);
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
  std::vector<const Stmt*> jumps_;
  Ownership result_;
  llvm::SmallPtrSet<const ValueDecl*, 4> variables_;
};

}  // namespace

Ownership followTask(const Expr& call, const Outline& outline, TaskTypes& tasks) {
  return Follower(call, outline, tasks).run();
}

bool mayBeLaunched(const Ownership& ownership, TaskTypes& tasks) {
  return llvm::any_of(ownership.receivers, [&](const Stmt* receiver) {
    const Invocation call = *invocationOf(*receiver);
    const auto& result = *cast<Expr>(receiver);
    // The standard library has no executor, and what returns an owner is followed further.
    if ((call.named && isStandard(*call.named)) || tasks.canOwn(result.getType())) return false;
    return llvm::any_of(call.arguments, [&](const Expr* argument) {
      return argument && tasks.canOwn(argument->getType()) && !argument->getType().isConstQualified() &&
             takesAway(call, argument);
    });
  });
}

}  // namespace corosize
