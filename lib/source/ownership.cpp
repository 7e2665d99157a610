#include "source/ownership.h"

#include <llvm/ADT/SmallPtrSet.h>

#include <limits>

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

/// It hands the task on without starting it.
bool isTransparent(const Invocation& call) {
  const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(call.named);
  return call.named &&
         (isIdentity(call.named) || (constructor && constructor->isCopyOrMoveConstructor()) ||
          identifierOf(call.named) == "await_transform" || call.named->getOverloadedOperator() == OO_Coawait);
}

class Follower {
 public:
  Follower(const Expr& call, const Outline& outline, TaskTypes& tasks)
      : call_(call), outline_(outline), tasks_(tasks) {}

  Ownership run() && {
    result_.from = outline_[&call_].end;
    follow(&call_, /*owned=*/true);
    result_.stored = !variables_.empty();
    result_.awaitedAtOnce = variables_.empty() && !result_.awaits.empty();
    // Nothing destroys it and nothing waits for it: it looks after itself.
    if (result_.awaits.empty() && result_.until != kForever && !call_.getType().isDestructedType())
      result_.detached = true;
    return std::move(result_);
  }

 private:
  static constexpr unsigned kForever = std::numeric_limits<unsigned>::max();

  void holdUntil(unsigned time) { result_.until = std::max(result_.until, time); }

  /// Climbs from `at`, which is the task if `owned` and otherwise refers to it. Returns whether it ends up owned.
  bool follow(const Stmt* at, bool owned) {
    holdUntil(outline_.fullExpressionEnd(at));
    for (const Stmt* parent; (parent = outline_[at].parent) && isa<Expr>(parent); at = parent) {
      if (isa<CoroutineSuspendExpr>(parent)) {
        result_.awaits.push_back(parent);
        return owned;
      }
      const auto call = invocationOf(*parent);
      if (!call) continue;
      const auto& expr = *cast<Expr>(parent);
      const bool makesOwner = expr.isPRValue() && tasks_.canOwn(expr.getType());
      const bool isObject = call->hasObject && (call->arguments.front() == at ||
                                                (isa<MemberExpr>(at) && !llvm::is_contained(call->arguments, at)));
      const bool given = !isObject && !cast<Expr>(at)->isLValue() && !cast<Expr>(at)->getType().isConstQualified();
      result_.receivers.push_back(parent);
      if (isTransparent(*call)) {
        owned = owned || (makesOwner && !cast<Expr>(at)->isLValue());
      } else if (given && !makesOwner && !(call->callee && coroutineBodyOf(*call->callee))) {
        giveAway(*call, *parent);
        return true;
      } else {
        result_.started = true;
        owned = owned || (given && makesOwner);
        // A coroutine that nothing owns is a root, and takes the task along.
        if (given && !expr.getType().isDestructedType() && outline_.fullExpressionEnd(parent) == outline_[parent].end)
          result_.detached = true;
      }
    }

    const Stmt* statement = outline_[at].parent;
    if (!statement || isa<ReturnStmt>(statement)) holdUntil(kForever);  // A member's initialiser has no parent.
    if (const auto* declaration = dyn_cast_or_null<DeclStmt>(statement))
      for (const Decl* decl : declaration->decls())
        if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->getInit() == at) keepIn(*variable);
    return owned;
  }

  /// The task is moved into a function that returns no owner: into a local container, or out of our sight.
  void giveAway(const Invocation& call, const Stmt& where) {
    const Expr* object = call.hasObject ? call.arguments.front() : nullptr;
    const ValueDecl* holder = object ? rootVariable(object) : nullptr;
    const Stmt* declaration = outline_.declarationOf(holder);
    if (!declaration || !tasks_.canOwn(holder->getType())) {
      result_.detached = true;
      return;
    }
    if (const Stmt* loop = outline_[&where].loop; loop && loop != outline_[declaration].loop) {
      result_.many = true;
      result_.from = outline_[loop].begin;
    }
    keepIn(*holder);
  }

  void keepIn(const ValueDecl& variable) {
    const Stmt* declaration = outline_.declarationOf(&variable);
    if (!declaration) result_.detached = true;
    if (!declaration || !variables_.insert(&variable).second) return;
    const Outline::Node declared = outline_[declaration];
    const bool isOwner = tasks_.canOwn(variable.getType());
    bool movedOut = false;
    llvm::SmallVector<const DeclRefExpr*> uses(outline_.usesOf(&variable));
    if (const auto* bindings = dyn_cast<DecompositionDecl>(&variable))
      for (const BindingDecl* binding : bindings->flat_bindings()) llvm::append_range(uses, outline_.usesOf(binding));
    for (const DeclRefExpr* use : uses) {
      const bool certain = outline_[use].arm == declared.arm && outline_[use].loop == declared.loop;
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
  Ownership result_;
  llvm::SmallPtrSet<const ValueDecl*, 4> variables_;
};

}  // namespace

Ownership followTask(const Expr& call, const Outline& outline, TaskTypes& tasks) {
  return Follower(call, outline, tasks).run();
}

}  // namespace corosize
