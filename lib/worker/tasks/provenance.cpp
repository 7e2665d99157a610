#include "worker/tasks/provenance.h"

#include "worker/tasks/starters.h"
#include "worker/uses/callees.h"

namespace corosize {

using namespace clang;

namespace {

/// The call or lambda that gets write access to the variable of `name`, unless it is the standard library's.
const Expr* writerOf(const DeclRefExpr& name, const Outline& outline) {
  const Use use = useBehind(name, outline);
  const bool lends = use.kind == Use::Passed && !use.expr->isXValue() && !cast<Expr>(use.user)->isXValue() &&
                     !(use.call.named && isStandard(*use.call.named));
  return use.canChange() && (lends || isa_and_nonnull<LambdaExpr>(use.user)) ? cast<Expr>(use.user) : nullptr;
}

/// The call or assignment that has the variable of `name`, or a part of it, as its object.
const Expr* updateOf(const Expr& name, const Outline& outline) {
  const Use use = useBehind(name, outline);
  if (!use.isObject()) return use.kind == Use::Written ? dyn_cast<BinaryOperator>(use.user) : nullptr;
  const auto* call = cast<Expr>(use.user);
  const Expr* later = call->isGLValue() ? updateOf(*call, outline) : nullptr;
  return later ? later : call;
}

bool startsEmpty(const VarDecl& variable) {
  const Expr* init = withoutWrappers(variable.getInit());
  return !init || evaluatedChildren(*init).empty();
}

}  // namespace

class Provenance::Tracer {
 public:
  Tracer(Provenance& owner, const FunctionDecl& function, const Outline& outline, const Made& made)
      : owner_(owner), tasks_(owner.tasks_), function_(function), outline_(outline), made_(made) {}

  void trace(const Expr* expr) {
    if (!expr || made_.contains(expr) || !seen_.insert(expr).second) return;
    if (const auto* name = dyn_cast<DeclRefExpr>(expr)) return traceName(*name);
    if (isa<CXXThisExpr>(expr)) return traceObject();
    if (isa<CoroutineSuspendExpr>(expr)) return giveUp();
    if (const auto call = invocationOf(*expr)) return traceCall(*call, *expr);
    if (const auto* member = dyn_cast<MemberExpr>(expr))
      return isa<FieldDecl>(member->getMemberDecl()) ? trace(member->getBase()) : giveUp();
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr)) return trace(element->getBase());
    const Children children = evaluatedChildren(*expr);
    for (const Stmt* child : children)
      if (children.size() == 1 && !isa<InitListExpr, CXXParenListInitExpr, LambdaExpr>(expr))
        trace(dyn_cast<Expr>(child));
      else
        traceIfTask(dyn_cast<Expr>(child));
  }

  Origins origins;

 private:
  void giveUp() { origins.elsewhere = true; }

  void traceIfTask(const Expr* expr) {
    if (expr && tasks_.leadsToTasks(expr->getType())) trace(expr);
  }

  /// The caller looks only at those of its arguments whose types lead to tasks.
  void traceObject() {
    const auto* method = dyn_cast<CXXMethodDecl>(&function_);
    (method && method->isInstance() && tasks_.leadsToTasks(method->getFunctionObjectParameterType())
         ? origins.object
         : origins.elsewhere) = true;
  }

  void traceName(const DeclRefExpr& name) {
    const auto* binding = dyn_cast<BindingDecl>(name.getDecl());
    const auto* variable = dyn_cast_or_null<VarDecl>(binding ? binding->getDecomposedDecl() : name.getDecl());
    if (!variable) return;
    if (name.refersToEnclosingVariableOrCapture()) return traceObject();
    if (const auto* parameter = dyn_cast<ParmVarDecl>(variable);
        parameter && tasks_.leadsToTasks(parameter->getType())) {
      origins.parameters.insert(parameter);
    } else if (!outline_.declarationOf(variable)) {
      return giveUp();
    } else {
      trace(variable->getInit());
    }
    if (followed_.insert(variable).second)
      for (const DeclRefExpr* use : outline_.usesOf(variable)) traceWrite(*use, *variable);
  }

  /// `tasks.push_back(std::move(task))`, `queue.pop(task)`.
  void traceWrite(const DeclRefExpr& use, const VarDecl& variable) {
    const Expr* update = updateOf(use, outline_);
    if (const auto call = update ? invocationOf(*update) : std::nullopt) {
      if (!made_.contains(update))
        for (const Expr* argument : llvm::drop_begin(call->arguments)) traceIfTask(argument);
    } else if (update) {
      traceIfTask(cast<BinaryOperator>(update)->getRHS());
    } else if (const Expr* writer = writerOf(use, outline_);
               writer && !made_.contains(writer) && !isa<ParmVarDecl>(variable) && startsEmpty(variable)) {
      giveUp();
    }
  }

  void traceCall(const Invocation& call, const Expr& expr) {
    const bool constructs = isa<CXXConstructExpr>(expr);
    const bool isNew = constructs || (expr.isPRValue() && tasks_.canOwn(expr.getType()));
    if (constructs || (call.callee && isStandard(*call.callee) && !(isNew && tasks_.isTask(expr.getType())))) {
      if (!isNew && !call.arguments.empty()) trace(call.arguments.front());
      for (const Expr* argument : call.arguments) traceIfTask(argument);
      return;
    }
    const FunctionDecl* body = plainBodyOf(call.callee);
    if (!body) return giveUp();
    const Origins& inner = owner_.returnedBy(*body);
    if (inner.elsewhere) giveUp();
    if (inner.object && call.hasObject) trace(call.arguments.front());
    for (const ParmVarDecl* parameter : inner.parameters)
      if (const unsigned index = parameter->getFunctionScopeIndex() + call.hasObject; index < call.arguments.size())
        trace(call.arguments[index]);
  }

  Provenance& owner_;
  TaskTypes& tasks_;
  const FunctionDecl& function_;
  const Outline& outline_;
  const Made& made_;
  llvm::DenseSet<const Expr*> seen_;
  llvm::DenseSet<const VarDecl*> followed_;
};

Origins Provenance::of(llvm::ArrayRef<const Expr*> values, const FunctionDecl& function, const Outline& outline,
                       const Made& made) {
  Tracer tracer(*this, function, outline, made);
  for (const Expr* value : values) tracer.trace(value);
  return std::move(tracer.origins);
}

const Origins& Provenance::returnedBy(const FunctionDecl& definition) {
  // While it is worked out, what a function gets from itself is unknown.
  const auto [at, isNew] = returned_.try_emplace(&definition, Origins{.elsewhere = true});
  if (isNew) {
    const Outline outline(definition);
    at->second = of(returnedValues(outline), definition, outline, {});
  }
  return at->second;
}

std::vector<const Expr*> returnedValues(const Outline& outline) {
  std::vector<const Expr*> values;
  for (const Stmt* stmt : outline.order())
    if (const auto* exit = dyn_cast<ReturnStmt>(stmt); exit && exit->getRetValue())
      values.push_back(exit->getRetValue());
  return values;
}

llvm::MapVector<const ValueDecl*, const Expr*> filledByOthers(const Provenance::Made& made, const Outline& outline,
                                                              TaskTypes& tasks) {
  Provenance::Made accounted = made;
  for (const Stmt* site : made) {
    const Stmt* taker = outline[site].parent;
    while (isa_and_nonnull<Expr>(taker) && !isa<CallExpr>(taker)) taker = outline[taker].parent;
    accounted.insert(taker);
  }
  llvm::MapVector<const ValueDecl*, const Expr*> writers;
  for (const Stmt* stmt : outline.order()) {
    const auto* use = dyn_cast<DeclRefExpr>(stmt);
    if (!use || !outline.declarationOf(use->getDecl()) || !tasks.canOwn(use->getDecl()->getType()) ||
        tasks.isTask(use->getType()))
      continue;
    if (const Expr* writer = writerOf(*use, outline); writer && !accounted.contains(writer))
      writers.try_emplace(use->getDecl(), writer);
  }
  return writers;
}

}  // namespace corosize
