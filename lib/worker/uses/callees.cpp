#include "worker/uses/callees.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

#include "worker/frontend/limits.h"
#include "worker/pointers/c_library.h"
#include "worker/pointers/library.h"
#include "worker/uses/invocations.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

/// Gets each call: a function to read, or else how bad it is that there is none.
using Visitor = llvm::function_ref<void(const NestedCall& call, const FunctionDecl* toRead)>;

void walk(const Stmt* stmt, Visitor visit);

void invoke(const Invocation& call, const Stmt* where, Visitor visit) {
  // The standard's own virtual functions, such as what(), are seldom overridden with more than a message.
  if (!call.callee)
    visit({call.named && isStandard(*call.named) ? Nesting::Unseen : Nesting::Possible, where, call.named}, nullptr);
  else if (!runsOnlyLibraryCode(call) && !isKnownCFunction(*call.callee))
    visit({Nesting::None, where, call.callee}, call.callee->getCanonicalDecl());
}

void walk(const Stmt* stmt, Visitor visit) {
  if (!stmt) return;
  // The object that is returned is the caller's to destroy.
  if (const auto* exit = dyn_cast<ReturnStmt>(stmt)) return walk(withoutWrappers(exit->getRetValue()), visit);
  forEachInvocation(
      *stmt, [&](const Invocation& call) { invoke(call, stmt, visit); }, [&](const Stmt* code) { walk(code, visit); });
  for (const Stmt* child : evaluatedChildren(*stmt)) walk(child, visit);
}

/// `while (!done) std::this_thread::yield();` changes nothing, so only another thread can end it.
bool spins(const Stmt& loop) {
  if (!isa<WhileStmt, ForStmt>(loop)) return false;
  bool acts = false;
  bool reads = false;
  forEachEvaluated(&loop, [&](const Stmt& stmt) {
    const auto* method = isa<CallExpr>(stmt) ? dyn_cast_or_null<CXXMethodDecl>(invocationOf(stmt)->named) : nullptr;
    reads |= isa<DeclRefExpr, CXXThisExpr>(stmt);
    acts |= (method && !method->isConst()) || assignmentIn(&stmt).left || isa<CompoundAssignOperator>(stmt) ||
            (isa<UnaryOperator>(stmt) && cast<UnaryOperator>(stmt).isIncrementDecrementOp());
  });
  return reads && !acts;
}

Nesting withoutBody(const FunctionDecl& function) {
  if (resumes(function) || function.getBuiltinID() == Builtin::BI__builtin_coro_destroy) return Nesting::Possible;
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

bool resumes(const FunctionDecl& function) { return function.getBuiltinID() == Builtin::BI__builtin_coro_resume; }

bool isErasedCall(const FunctionDecl& function) {
  return isStandard(function) && function.getOverloadedOperator() == OO_Call &&
         llvm::is_contained({"function", "move_only_function", "copyable_function", "function_ref"},
                            identifierOf(dyn_cast<NamedDecl>(function.getDeclContext())));
}

bool isInSystemHeader(const FunctionDecl& function) {
  const SourceManager& sources = function.getASTContext().getSourceManager();
  return sources.isInSystemHeader(sources.getFileLoc(function.getLocation()));
}

const FunctionDecl* plainBodyOf(const FunctionDecl* function) {
  const FunctionDecl* body = function ? function->getDefinition() : nullptr;
  return body && !body->isDependentContext() && !coroutineBodyOf(*body) ? body : nullptr;
}

bool Callees::isListed(const Library::List& list, const FunctionDecl* function) {
  if (!function) return false;
  const auto [at, isNew] = names_.try_emplace(function);
  if (isNew) at->second = Naming::bare(*function);
  llvm::StringRef name = at->second;
  name.consume_back("::operator()");
  // Few patterns have template arguments or parameters, and those take long to print.
  return llvm::any_of(list, [&](const Pattern& pattern) {
    return pattern.spelling().find_first_of("<(") == llvm::StringRef::npos
               ? pattern.matches(name)
               : pattern.matchesName(naming.function(*function));
  });
}

const Outline& Callees::outlineOf(const FunctionDecl& definition) {
  return outlines_.try_emplace(&definition, definition).first->second;
}

Callees::Summary& Callees::summaryOf(const FunctionDecl& function) {
  const auto [at, isNew] = summaries_.try_emplace(&function);
  Summary& summary = at->second;
  if (!isNew) return summary;
  const auto note = [&](const NestedCall& call, const FunctionDecl* toRead) {
    summary.nesting = std::max(summary.nesting, call.nesting);
    if (toRead) summary.callees.push_back(toRead);
  };
  const FunctionDecl* definition = nullptr;
  if (!function.hasBody(definition) || definition->isWeak()) {
    summary.nesting = withoutBody(function);
  } else if (const CoroutineBodyStmt* body = coroutineBodyOf(*definition)) {
    if (!startsSuspended(*definition)) summary.nesting = Nesting::Possible;
    for (const Stmt* step : startOf(*body)) walk(step, note);
  } else {
    forEachInvocation(
        *definition, [&](const Invocation& call) { invoke(call, nullptr, note); },
        [&](const Stmt* code) { walk(code, note); });
    forEachEvaluated(isStandard(*definition) ? nullptr : definition->getBody(), [&](const Stmt& stmt) {
      summary.spins = summary.spins || spins(stmt);
      if (isa<WhileStmt, DoStmt, ForStmt>(stmt))
        walk(&stmt, [&](const NestedCall&, const FunctionDecl* toRead) { summary.repeated.push_back(toRead); });
    });
  }
  return summary;
}

Answer Callees::reaches(const FunctionDecl* function, llvm::function_ref<bool(const FunctionDecl&)> holds,
                        const Library::List& opaque) {
  llvm::SetVector<const FunctionDecl*> reached;
  if (function) reached.insert(function);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (next == kMaxFunctions) return Answer::Perhaps;
    if (holds(*reached[next])) return Answer::Yes;
    if (opaque.empty() || !isListed(opaque, reached[next])) reached.insert_range(summaryOf(*reached[next]).callees);
  }
  return Answer::No;
}

Nesting Callees::nestingOf(const FunctionDecl& function) {
  std::optional<Nesting>& worst = summaryOf(function).worst;
  if (worst) return *worst;
  worst = Nesting::None;
  const bool isPossible = reaches(&function, [&](const FunctionDecl& reached) {
                            return (worst = std::max(*worst, summaryOf(reached).nesting)) == Nesting::Possible;
                          }) != Answer::No;
  return *(worst = isPossible ? Nesting::Possible : *worst);
}

Answer Callees::waits(const Invocation& call) {
  if (isListed(library.waits, call.named)) return Answer::Yes;
  if (isListed(library.spawns, call.named)) return Answer::No;
  if (!call.callee) return Answer::Perhaps;
  if (coroutineBodyOf(*call.callee) || runsOnlyLibraryCode(call) || isKnownCFunction(*call.callee)) return Answer::No;
  const auto resumesOthers = [&](const FunctionDecl* step) {
    return reaches(step, resumes, library.spawns) == Answer::Yes;
  };
  const auto waitsItself = [&](const FunctionDecl& function) {
    return isListed(library.waits, &function) || llvm::any_of(summaryOf(function).repeated, resumesOthers);
  };
  std::optional<bool>& does = summaryOf(*call.callee).waits;
  if (!does) does = reaches(call.callee, waitsItself, library.spawns) == Answer::Yes;
  if (*does) return Answer::Yes;
  // A library calls much that is compiled elsewhere. Those of its functions that wait are for the table to list.
  const bool isLibrarys = call.callee->hasBody() && isInSystemHeader(*call.callee);
  return !isLibrarys && mayRunOthers(call) ? Answer::Perhaps : Answer::No;
}

Answer Callees::waits(const Stmt& stmt) {
  return isa<CallExpr>(stmt) ? waits(*invocationOf(stmt)) : spins(stmt) ? Answer::Perhaps : Answer::No;
}

bool Callees::mayRunOthers(const Invocation& call) {
  if (!call.callee) return true;
  if (runsOnlyLibraryCode(call) || isKnownCFunction(*call.callee)) return false;
  // To start a coroutine or to destroy one is not to wait for another.
  const auto isOpaque = [&](const FunctionDecl& function) {
    const Nesting own = summaryOf(function).nesting;
    return summaryOf(function).spins ||
           (own > (isStandard(function) ? Nesting::Unseen : Nesting::None) && !coroutineBodyOf(function) &&
            function.getBuiltinID() != Builtin::BI__builtin_coro_destroy && !isListed(library.spawns, &function));
  };
  std::optional<bool>& may = summaryOf(*call.callee).mayRunOthers;
  if (!may) may = reaches(call.callee, isOpaque, library.spawns) != Answer::No;
  return *may;
}

NestedCall Callees::nestingIn(llvm::ArrayRef<const Stmt*> code) {
  NestedCall worst;
  const auto note = [&](NestedCall call, const FunctionDecl* toRead) {
    if (toRead && worst.nesting != Nesting::Possible) call.nesting = nestingOf(*toRead);
    if (call.nesting > worst.nesting) worst = call;
  };
  for (const Stmt* stmt : code) walk(stmt, note);
  return worst;
}

NestedCall Callees::nestingOfActivation(const FunctionDecl& coroutine) {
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
  return nestingIn(code);
}

}  // namespace corosize
