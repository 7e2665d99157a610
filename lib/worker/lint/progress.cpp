#include "worker/lint/progress.h"
#include "worker/frontend/syntax.h"
#include "worker/uses/use.h"

namespace corosize {

using namespace clang;

namespace {

/// A call that looks at what other tasks and threads have done.
bool polls(const FunctionDecl& function) {
  const llvm::StringRef name = identifierOf(&function);
  if (isInRuntime(&function)) return name != "close" && name != "abort";
  return isStandard(function) && llvm::is_contained({"test_and_set", "try_lock", "try_acquire"}, name);
}

/// The variable that `use` names, or the member of `*this` that it leads to. Null stands for all of `*this`.
const ValueDecl* variableOf(const Stmt& use, const Outline& outline) {
  if (const auto* name = dyn_cast<DeclRefExpr>(&use)) {
    const auto* binding = dyn_cast<BindingDecl>(name->getDecl());
    return binding && binding->getDecomposedDecl() ? binding->getDecomposedDecl() : name->getDecl();
  }
  return useOf(cast<Expr>(use), outline).member;
}

bool isUse(const Stmt& stmt) {
  const auto* name = dyn_cast<DeclRefExpr>(&stmt);
  return name ? isa<VarDecl, BindingDecl>(name->getDecl()) : isa<CXXThisExpr>(stmt);
}

}  // namespace

Progress::Progress(const Stmt& loop, const Outline& outline) : loop_(loop), outline_(outline) {
  const auto* counted = dyn_cast<ForStmt>(&loop);
  for (const Stmt* part : evaluatedChildren(loop)) {
    if (counted && part == counted->getInit()) continue;
    forEachEvaluated(part, [&](const Stmt& stmt) {
      if (!isUse(stmt) || !mayChange(cast<Expr>(stmt))) return;
      const ValueDecl* variable = variableOf(stmt, outline);
      if (!variable)
        changesThis_ = true;
      else if (!isInLoop(outline.declarationOf(variable)))  // Otherwise it starts afresh on each turn.
        known_[variable] = true;
      else
        touched_.insert(variable);
    });
  }
}

bool Progress::isInLoop(const Stmt* stmt) const {
  const auto* counted = dyn_cast<ForStmt>(&loop_);
  return stmt && !(counted && stmt == counted->getInit()) && outline_[&loop_].begin < outline_[stmt].begin &&
         outline_[stmt].end < outline_[&loop_].end;
}

bool Progress::mayChange(const Expr& object) const {
  const Use use = useBehind(object, outline_);
  const FunctionDecl* method = use.isObject() ? use.call.named : nullptr;
  if (method && llvm::is_contained({OO_Arrow, OO_Star}, method->getOverloadedOperator()))
    return mayChange(*cast<Expr>(use.user));
  return use.canChange() && !(method && polls(*method));
}

bool Progress::advances(const ValueDecl* variable) {
  if (const auto [at, isNew] = known_.try_emplace(variable, false); !isNew) return at->second;
  const auto* declared = dyn_cast<VarDecl>(variable);
  bool moves = changesThis_ && isa<FieldDecl>(variable);
  if (declared && isInLoop(outline_.declarationOf(variable))) {
    moves = touched_.contains(variable) || advances(declared->getInit());
  } else if (declared && declared->hasLocalStorage() && !variable->getType()->isReferenceType()) {
    // A lambda or an alias may change it unseen.
    moves = llvm::any_of(outline_.usesOf(variable), [&](const DeclRefExpr* name) {
      const Use use = useOf(*name, outline_);
      const bool isLentBriefly = isa_and_nonnull<CallExpr>(use.user) && use.expr->isGLValue();
      return use.canChange() && use.kind != Use::Written && use.kind != Use::Returned && !isLentBriefly;
    });
  }
  // An atomic that the loop does not touch is there for other threads to change.
  const CXXRecordDecl* record = variable->getType().getNonReferenceType()->getAsCXXRecordDecl();
  if (record && isStandard(*record) && identifierOf(record).starts_with("atomic")) moves = false;
  return known_[variable] = moves;
}

bool Progress::advances(const Stmt* condition) {
  if (!condition) return false;
  if (const auto* await = dyn_cast<CoroutineSuspendExpr>(condition)) {
    // What is awaited comes from outside, unless a coroutine of this unit works it out.
    const auto call = invocationOf(*withoutWrappers(await->getOperand()));
    if (!call || !call->callee || !coroutineBodyOf(*call->callee)) return false;
  }
  if (isUse(*condition)) {
    const ValueDecl* variable = variableOf(*condition, outline_);
    if (variable) return advances(variable);
    return changesThis_ || llvm::any_of(known_, [](const auto& k) { return k.second && isa<FieldDecl>(k.first); });
  }
  return llvm::any_of(evaluatedChildren(*condition), [&](const Stmt* child) { return advances(child); });
}

}  // namespace corosize
