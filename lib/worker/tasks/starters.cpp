#include "worker/tasks/starters.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

#include "worker/tasks/ownership.h"
#include "worker/uses/invocations.h"

namespace corosize {

using namespace clang;

namespace {

bool callsParameter(const Stmt* stmt) {
  bool does = false;
  if (const auto* call = dyn_cast<CallExpr>(stmt); call && !invocationOf(*call)->named)
    forEachEvaluated(call->getCallee(), [&](const Stmt& part) {
      const auto* name = dyn_cast<DeclRefExpr>(&part);
      const QualType type = name && isa<ParmVarDecl>(name->getDecl()) ? name->getType() : QualType();
      does |= !type.isNull() &&
              (type->isFunctionType() || type->isFunctionPointerType() || type->isMemberFunctionPointerType());
    });
  return does;
}

/// Whether it is in a system header, or in our own runtime, which starts a coroutine only as a root, or as the child
/// of a call that a chain follows.
bool isLibrarys(const FunctionDecl& function) { return isInSystemHeader(function) || isInRuntime(&function); }

}  // namespace

bool isLibraryCall(const Stmt* call) {
  const FunctionDecl* named = invocationOf(*call)->named;
  return named && isLibrarys(*named) && (named->isDefined() || !isOutside(*named));
}

bool isShared(const FunctionDecl& function) {
  return !function.isTemplated() && function.isExternallyVisible() &&
         !function.getASTContext().getSourceManager().isInSystemHeader(function.getCanonicalDecl()->getLocation());
}

bool isOutside(const FunctionDecl& function) {
  const FunctionDecl& last = *function.getMostRecentDecl();
  return !function.isDefined() && !function.isImplicit() && !function.isTemplated() && function.isExternallyVisible() &&
         !function.isDefaulted() && !function.isPureVirtual() && !isStandard(function) && !isInRuntime(&function) &&
         !function.getBuiltinID() && !function.isReplaceableGlobalAllocationFunction() &&
         !(function.isExternC() && !isShared(function)) && !last.isNoReturn() && !last.hasAttr<LeafAttr>() &&
         !last.hasAttr<PureAttr>() && !last.hasAttr<ConstAttr>();
}

bool Starters::makesTask(const Stmt& stmt) {
  const auto* expr = dyn_cast<CallExpr>(&stmt);
  if (!expr) return false;
  const FunctionDecl* callee = invocationOf(stmt)->callee;
  const FunctionDecl* definition = callee ? callee->getDefinition() : nullptr;
  if (definition && coroutineBodyOf(*definition)) return true;
  if (!expr->isPRValue() || !tasks_.canOwn(expr->getType())) return false;
  return !definition || leadsToStart(*definition);
}

void Starters::addDispatch(const FunctionDecl& method, Functions& targets, Summary& summary) const {
  llvm::append_range(targets, definitions_.overriders.lookup(method.getCanonicalDecl()));
  if (isShared(method) && !isInRuntime(&method) && !tasks_.canOwn(method.getReturnType()))
    summary.virtuals.push_back(&method);
}

/// Code that no statement shows, and whose tasks are not followed.
void Starters::addImplicit(const Stmt* code, Summary& summary) {
  std::vector<const Stmt*> parts;
  forEachEvaluated(code, [&](const Stmt& part) { parts.push_back(&part); });
  for (const Stmt* part : withoutCalleeNames(std::move(parts))) {
    summary.starts = summary.starts || makesTask(*part);
    addCallees(*part, summary);
  }
}

void Starters::addThreadLocals(const ValueDecl& named, Summary& summary) {
  const auto* variable = dyn_cast<VarDecl>(&named);
  if (!variable || variable->getTLSKind() != VarDecl::TLS_Dynamic || variable->isStaticLocal() || inThreadLocals_)
    return;
  // Another unit's initialiser is reached through a weak symbol, which is much like a pointer.
  if (!variable->hasDefinition() && !variable->hasAttr<ConstInitAttr>()) summary.callsPointer = true;
  const llvm::SaveAndRestore inside(inThreadLocals_, true);
  addImplicit(variable->getAnyInitializer(), summary);
  for (const VarDecl* other : definitions_.threadLocals) addImplicit(other->getInit(), summary);
}

void Starters::addCallees(const Stmt& stmt, Summary& summary) {
  Functions& callees = summary.callees;
  const auto add = [&](const Invocation& call) {
    const bool deletes = isa_and_nonnull<CXXDestructorDecl>(call.named) && isa<CallExpr, CXXDeleteExpr>(stmt);
    // The linker may take another definition of a weak function.
    summary.callsPointer |= !call.named || (call.callee && call.callee->isDefined() && call.callee->isWeak());
    if (deletes || call.callee) (deletes ? summary.deleters : callees).push_back(deletes ? call.named : call.callee);
    if (call.named && !call.callee) addDispatch(*call.named, deletes ? summary.deleters : summary.overriders, summary);
  };
  forEachInvocation(stmt, add, [&](const Stmt* code) { addImplicit(code, summary); });
  if (const auto* creation = dyn_cast<CXXNewExpr>(&stmt)) {
    callees.push_back(destructorOf(creation->getAllocatedType()));
  } else if (const auto* member = dyn_cast<MemberExpr>(&stmt)) {
    addThreadLocals(*member->getMemberDecl(), summary);
  } else if (const auto* name = dyn_cast<DeclRefExpr>(&stmt)) {
    addThreadLocals(*name->getDecl(), summary);
    // A library reaches what it is given through its address.
    // A pointer to one that returns a task needs no such care, since each call through it is seen to make a task.
    const auto* function = dyn_cast<FunctionDecl>(name->getDecl());
    if (function && !tasks_.canOwn(function->getReturnType())) callees.push_back(function);
  }
}

Starters::Summary Starters::summarize(const FunctionDecl& definition) {
  Summary summary;
  std::vector<const Stmt*> parts;
  forEachInvocation(
      definition, [&](const Invocation& call) { summary.callees.push_back(call.callee); },
      [&](const Stmt* code) { forEachEvaluated(code, [&](const Stmt& stmt) { parts.push_back(&stmt); }); });

  llvm::DenseSet<const Stmt*> accounted;
  for (const Stmt* stmt : parts) {
    if (!makesTask(*stmt)) continue;
    const Ownership ownership = followTask(*cast<Expr>(stmt), callees_.outlineOf(definition), tasks_, callees_);
    if (!ownership.detached || ownership.hider) return {.starts = true};
    summary.spawns = true;
    accounted.insert(stmt);
    accounted.insert_range(llvm::make_filter_range(ownership.receivers, isLibraryCall));
  }
  for (const Stmt* stmt : withoutCalleeNames(parts))
    if (!accounted.contains(stmt)) addCallees(*stmt, summary);

  // A library's own tables lead to its own code. What a stream's operators are given is a manipulator, and
  // libstdc++'s helpers for std::stoi and its kin are given C functions.
  if (const auto kind = definition.getOverloadedOperator();
      summary.callsPointer && kind != OO_Call && isLibrarys(definition))
    summary.callsPointer = kind == OO_None && llvm::any_of(parts, callsParameter) &&
                           identifierOf(dyn_cast<NamedDecl>(definition.getDeclContext())) != "__gnu_cxx";
  return summary;
}

const Starters::Summary& Starters::summaryOf(const FunctionDecl& definition) {
  // While it is worked out, a function that returns a task and calls itself makes one only if it does so elsewhere.
  const auto [at, isNew] = summaries_.try_emplace(&definition);
  if (!isNew) return at->second;
  ++unfinished_;
  at->second = summarize(definition);
  --unfinished_;
  return at->second;
}

/// A smart pointer deletes through a virtual call, which leads to the destructor of every class that any such pointer
/// holds. So a destructor is charged to the code that makes the object, and not followed from there.
void Starters::addVisits(const Summary& summary, bool isDispatched, Visits& visits) {
  for (const FunctionDecl* callee : summary.callees) visits.insert({callee, isDispatched});
  for (const FunctionDecl* overrider : summary.overriders) visits.insert({overrider, true});
  if (!isDispatched)
    for (const FunctionDecl* destructor : summary.deleters) visits.insert({destructor, false});
}

bool Starters::anyStarts(Visits visits, bool countsRoots) {
  llvm::DenseSet<Visit>& innocent = innocent_[countsRoots];
  for (std::size_t next = 0; next < visits.size(); ++next) {
    const Visit visit = visits[next];
    const FunctionDecl* body = plainBodyOf(visit.getPointer());
    if (!body || innocent.contains(visit)) continue;
    const Summary& summary = summaryOf(*body);
    if (summary.starts || (countsRoots && summary.spawns)) return true;
    addVisits(summary, visit.getInt(), visits);
  }
  if (unfinished_ == 0) innocent.insert_range(visits);
  return false;
}

bool Starters::leadsToStart(const FunctionDecl& definition) {
  Visits visits;
  visits.insert({&definition, false});
  return anyStarts(std::move(visits), /*countsRoots=*/false);
}

bool Starters::startsCoroutine(const Stmt& stmt) {
  Summary summary;
  addCallees(stmt, summary);
  Visits visits;
  addVisits(summary, false, visits);
  return summary.starts ||
         anyStarts(std::move(visits), /*countsRoots=*/isa<CoroutineSuspendExpr, CoroutineBodyStmt>(stmt));
}

Starters::Outside Starters::outsideBehind(const Summary& summary, const FunctionDecl& function) {
  Visits visits;
  Outside outside;
  const auto enter = [&](const FunctionDecl& body, const Summary& entered, bool isDispatched) {
    addVisits(entered, isDispatched, visits);
    if (entered.callsPointer) outside.pointerCallers.push_back(&body);
    llvm::copy_if(entered.virtuals, std::back_inserter(outside.functions),
                  [&](const FunctionDecl* method) { return !isDispatched || !isa<CXXDestructorDecl>(method); });
  };
  enter(function, summary, false);
  for (std::size_t next = 0; next < visits.size();) {  // Each may add more.
    const Visit visit = visits[next++];
    if (const FunctionDecl* body = plainBodyOf(visit.getPointer()))
      enter(*body, summaryOf(*body), visit.getInt());
    else if (visit.getPointer() && isOutside(*visit.getPointer()))
      outside.functions.push_back(visit.getPointer());
  }
  return outside;
}

Starters::Outside Starters::outsideCallees(llvm::ArrayRef<const Stmt*> statements, const FunctionDecl& function) {
  Summary summary;
  for (const Stmt* stmt : statements) addCallees(*stmt, summary);
  return outsideBehind(summary, function);
}

Starters::Outside Starters::outsideCallees(const FunctionDecl& definition) {
  return outsideBehind(summaryOf(definition), definition);
}

std::vector<const Stmt*> withoutCalleeNames(std::vector<const Stmt*> statements) {
  llvm::DenseSet<const Stmt*> names;
  for (const Stmt* stmt : statements)
    if (const auto* call = dyn_cast<CallExpr>(stmt); call && call->getDirectCallee() && !isa<CXXMemberCallExpr>(call))
      forEachEvaluated(call->getCallee(), [&](const Stmt& part) {
        if (isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == call->getDirectCallee()) names.insert(&part);
      });
  std::erase_if(statements, [&](const Stmt* stmt) { return names.contains(stmt); });
  return statements;
}

}  // namespace corosize
