#include "worker/tasks/nesting.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

#include "worker/frontend/limits.h"
#include "worker/pointers/c_library.h"
#include "worker/pointers/library.h"
#include "worker/tasks/starters.h"

namespace corosize {

using namespace clang;

namespace {

/// Gets each call: a function to read, or else how bad it is that there is none.
using Visitor = llvm::function_ref<void(const NestedCall& call, const FunctionDecl* toRead)>;

class CallWalker {
 public:
  explicit CallWalker(Visitor visit) : visit_(visit) {}

  void walk(const Stmt* stmt) {
    if (!stmt) return;
    // The object that is returned is the caller's to destroy.
    if (const auto* exit = dyn_cast<ReturnStmt>(stmt)) return walk(withoutWrappers(exit->getRetValue()));
    if (const auto call = invocationOf(*stmt)) invoke(*call, stmt);
    if (const auto* await = dyn_cast<CoroutineSuspendExpr>(stmt))
      for (const Expr* step : {await->getReadyExpr(), await->getSuspendExpr(), await->getResumeExpr()}) walk(step);
    if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(stmt)) destroy(temporary->getType(), stmt);
    if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(stmt)) invoke(inherited->getConstructor(), stmt);
    if (const auto* allocation = dyn_cast<CXXNewExpr>(stmt)) invoke(allocation->getOperatorNew(), stmt);
    if (const auto* release = dyn_cast<CXXDeleteExpr>(stmt)) deleted(*release);
    if (const auto* declaration = dyn_cast<DeclStmt>(stmt))
      for (const Decl* decl : declaration->decls()) declare(dyn_cast<VarDecl>(decl), stmt);
    for (const Stmt* child : evaluatedChildren(*stmt)) walk(child);
  }

  void destroy(QualType type, const Stmt* where) {
    if (const CXXDestructorDecl* destructor = destructorOf(type)) invoke(destructor, where);
  }

 private:
  void deleted(const CXXDeleteExpr& release) {
    invoke(release.getOperatorDelete(), &release);
    if (const CXXDestructorDecl* destructor = destructorOf(release.getDestroyedType()))
      invoke({destructor->isVirtual() && !destructor->getParent()->isEffectivelyFinal() ? nullptr : destructor,
              destructor},
             &release);
  }

  void declare(const VarDecl* variable, const Stmt* where) {
    if (!variable) return;
    if (variable->hasLocalStorage()) destroy(variable->getType(), where);
    if (const auto* cleanup = variable->getAttr<CleanupAttr>()) invoke(cleanup->getFunctionDecl(), where);
    if (const auto* bindings = dyn_cast<DecompositionDecl>(variable))
      for (const BindingDecl* binding : bindings->flat_bindings())
        if (const VarDecl* holder = binding->getHoldingVar()) walk(holder->getInit());
  }

  void invoke(const FunctionDecl* function, const Stmt* where) {
    if (function) invoke({function, function}, where);
  }

  void invoke(const Invocation& call, const Stmt* where) {
    if (const auto* plain = dyn_cast_or_null<CallExpr>(where);
        plain && isa<CXXPseudoDestructorExpr>(plain->getCallee()->IgnoreParens()))
      return;
    // The standard's own virtual functions, such as what(), are seldom overridden with more than a message.
    if (!call.callee)
      visit_({call.named && isStandard(*call.named) ? Nesting::Unseen : Nesting::Possible, where, call.named}, nullptr);
    else if (!runsOnlyLibraryCode(call) && !isKnownCFunction(*call.callee))
      visit_({Nesting::None, where, call.callee}, call.callee->getCanonicalDecl());
  }

  Visitor visit_;
};

Nesting withoutBody(const FunctionDecl& function) {
  if (llvm::is_contained<unsigned>({Builtin::BI__builtin_coro_resume, Builtin::BI__builtin_coro_destroy},
                                   function.getBuiltinID()))
    return Nesting::Possible;
  if (llvm::any_of(function.parameters(), [](const ParmVarDecl* p) { return p->getType()->isFunctionPointerType(); }))
    return Nesting::Unseen;
  // The C library marks a function as not throwing only if it calls nothing of the program's.
  const auto* type = function.getType()->getAs<FunctionProtoType>();
  const bool isSystemLeaf = function.isExternC() && type && type->isNothrow() &&
                            function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation());
  const FunctionDecl& last = *function.getMostRecentDecl();
  return function.getBuiltinID() || isStandard(function) || function.isReplaceableGlobalAllocationFunction() ||
                 isSystemLeaf || function.isTrivial() || last.isNoReturn() || last.hasAttr<LeafAttr>() ||
                 last.hasAttr<PureAttr>() || last.hasAttr<ConstAttr>()
             ? Nesting::None
             : Nesting::Unseen;
}

/// What a call of a coroutine runs before it first suspends.
llvm::SmallVector<const Stmt*> startOf(const CoroutineBodyStmt& body) {
  llvm::SmallVector<const Stmt*> steps{body.getAllocate(), body.getPromiseDecl()->getInit(),
                                       withoutWrappers(body.getReturnValue()), body.getInitSuspendStmt()};
  for (const Stmt* move : body.getParamMoves()) llvm::append_range(steps, evaluatedChildren(*move));
  return steps;
}

}  // namespace

bool startsSuspended(const FunctionDecl& coroutine) {
  const CoroutineSuspendExpr& first = implicitAwait(coroutineBodyOf(coroutine)->getInitSuspendStmt());
  return constantReadiness(first, coroutine.getASTContext()) == false &&
         first.getSuspendReturnType() == CoroutineSuspendExpr::SuspendReturnType::SuspendVoid;
}

const NestingTable::Summary& NestingTable::summaryOf(const FunctionDecl& function) {
  const auto [at, isNew] = summaries_.try_emplace(&function);
  Summary& summary = at->second;
  if (!isNew) return summary;
  const auto note = [&](const NestedCall& call, const FunctionDecl* toRead) {
    summary.own = std::max(summary.own, call.nesting);
    if (toRead) summary.callees.push_back(toRead);
  };
  CallWalker walker(note);
  const FunctionDecl* definition = nullptr;
  if (!function.hasBody(definition) || definition->isWeak()) {
    summary.own = withoutBody(function);
  } else if (const CoroutineBodyStmt* body = coroutineBodyOf(*definition)) {
    if (!startsSuspended(*definition)) summary.own = Nesting::Possible;
    for (const Stmt* step : startOf(*body)) walker.walk(step);
  } else {
    walker.walk(definition->getBody());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer* initializer : constructor->inits()) walker.walk(initializer->getInit());
    if (const auto* destructor = dyn_cast<CXXDestructorDecl>(definition)) {
      for (const FieldDecl* field : destructor->getParent()->fields()) walker.destroy(field->getType(), nullptr);
      for (const CXXBaseSpecifier& base : destructor->getParent()->bases()) walker.destroy(base.getType(), nullptr);
    }
  }
  return summary;
}

Nesting NestingTable::of(const FunctionDecl& function) {
  llvm::SetVector<const FunctionDecl*> reached;
  reached.insert(&function);
  Nesting worst = Nesting::None;
  for (std::size_t next = 0; next < reached.size() && worst != Nesting::Possible; ++next) {
    if (const auto known = known_.find(reached[next]); known != known_.end() || next == kMaxFunctions) {
      worst = std::max(worst, next == kMaxFunctions ? Nesting::Possible : known->second);
      continue;
    }
    const Summary& summary = summaryOf(*reached[next]);
    worst = std::max(worst, summary.own);
    reached.insert_range(summary.callees);
  }
  return known_[&function] = worst;
}

NestedCall NestingTable::in(llvm::ArrayRef<const Stmt*> code) {
  NestedCall worst;
  const auto note = [&](NestedCall call, const FunctionDecl* toRead) {
    if (toRead && worst.nesting != Nesting::Possible) call.nesting = of(*toRead);
    if (call.nesting > worst.nesting) worst = call;
  };
  for (const Stmt* stmt : code) CallWalker(note).walk(stmt);
  return worst;
}

NestedCall NestingTable::inActivation(const FunctionDecl& coroutine) {
  const CoroutineBodyStmt& body = *coroutineBodyOf(coroutine);
  // Its start runs inside its caller, which may be anything.
  if (!startsSuspended(coroutine)) return {Nesting::Possible, body.getBody(), &coroutine};
  llvm::SmallVector<const Stmt*> code{body.getInitSuspendStmt(), body.getBody(), body.getFallthroughHandler(),
                                      body.getExceptionHandler(), body.getFinalSuspendStmt()};
  const CoroutineSuspendExpr& last = implicitAwait(body.getFinalSuspendStmt());
  if (constantReadiness(last, coroutine.getASTContext()) != false ||
      last.getSuspendReturnType() == CoroutineSuspendExpr::SuspendReturnType::SuspendBool) {
    code.push_back(body.getPromiseDeclStmt());
    llvm::append_range(code, body.getParamMoves());
  }
  return in(code);
}

}  // namespace corosize
