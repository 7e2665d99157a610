#include "worker/tweaks/awaiting.h"

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/StringExtras.h>

#include "support/names.h"
#include "worker/pointers/library_types.h"
#include "worker/tasks/promise.h"
#include "worker/tasks/tasks.h"

namespace corosize {

using namespace clang;

namespace {

/// A pattern that matches `name`, as an item of a YAML list.
std::string patternFor(llvm::StringRef name) {
  const std::string bare = bareName(name);
  const llvm::StringRef named = llvm::StringRef(bare).rsplit("(anonymous namespace)").second;
  if (!named.empty()) return text("\"*{0}\"", named);
  return llvm::all_of(bare, [](char c) { return llvm::isAlnum(c) || c == '_' || c == ':'; }) ? bare
                                                                                             : "\"" + bare + "\"";
}

/// `co_await x;`, `y = co_await x;`, `T y = co_await x;` or `co_return co_await x;`
const CoawaitExpr* awaitOf(const Stmt* stmt) {
  if (const auto* declaration = dyn_cast<DeclStmt>(stmt)) {
    const auto* variable = declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
    stmt = variable ? variable->getInit() : nullptr;
  }
  if (const auto* exit = dyn_cast_or_null<CoreturnStmt>(stmt)) stmt = exit->getOperand();
  const auto* expr = dyn_cast_or_null<Expr>(stmt);
  if (expr) expr = expr->IgnoreUnlessSpelledInSource();
  if (const auto* assignment = dyn_cast_or_null<BinaryOperator>(expr); assignment && assignment->isAssignmentOp())
    expr = assignment->getRHS()->IgnoreUnlessSpelledInSource();
  return dyn_cast_or_null<CoawaitExpr>(expr);
}

/// Whether await_suspend() has no use for its handle, so that only whoever owns the outermost task can resume it.
bool dropsHandle(const CoroutineSuspendExpr& await) {
  const FunctionDecl* suspender = nullptr;
  forEachEvaluated(await.getSuspendExpr(), [&](const Stmt& stmt) {
    if (const auto call = invocationOf(stmt); call && !suspender && identifierOf(call->named) == "await_suspend")
      suspender = call->named->getDefinition();
  });
  return suspender && !suspender->getParamDecl(0)->isReferenced() &&
         constantReadiness(await, suspender->getASTContext()) != true;
}

class Prover {
 public:
  Prover(const Subject& subject, const Range& range)
      : subject_(subject),
        library_(subject.callees.library),
        function_(*subject.analysis.body.function),
        range_(range),
        span_(range.span()),
        task_(subject.naming.type(function_.getReturnType().getUnqualifiedType())) {}

  llvm::Expected<Doubts> run() && {
    if (llvm::Error error = checkExceptions()) return error;
    if (llvm::Error error = checkAwaits()) return error;
    if (promiseSeesArguments(function_)) addDoubt(Code::PromiseSeesArguments, doubts_);
    if (isListed(library_.checksCancellation, task_) && !startsWithAwait(range_.statements()))
      addDoubt(reason(Code::CancelsSooner, subject_.lineOf(span_.begin)), doubts_);
    checkLoops();
    checkExits();
    requireListed(task_);
    requireListed(taskWithoutResult());
    return std::move(doubts_);
  }

 private:
  void requireListed(const std::string& task) {
    if (!isListed(library_.tasks, task)) addDoubt(reason(Code::NotInLibrary, patternFor(task), ""), doubts_);
  }

  /// "Job<void>" for "Job<int>": the type of most children.
  std::string taskWithoutResult() const {
    const Types arguments = templateTypes(function_.getReturnType()->getAsCXXRecordDecl());
    if (arguments.empty()) return task_;
    const std::string result = "<" + subject_.naming.type(arguments.front());
    const std::size_t at = task_.rfind(result);
    return at == std::string::npos ? task_ : std::string(task_).replace(at, result.size(), "<void");
  }

  /// Where an exception ends the program, one from the child no longer unwinds the parent.
  llvm::Error checkExceptions() {
    const Exceptions exceptions = exceptionsOf(function_);
    if (exceptions == Exceptions::Unknown) doubts_.emplace_back(Code::LosesExceptions);
    if (exceptions != Exceptions::EndProgram) return llvm::Error::success();
    for (const Stmt* at = range_.block.stmt; at; at = subject_.outline[at].parent)
      if (isa<CXXTryStmt>(at)) return refusal(Code::LeavesHandler, subject_.naming.locate(at->getBeginLoc()).line);
    const unsigned begin = subject_.outline[range_.statements().front()].begin;
    for (const auto [index, object] : llvm::enumerate(subject_.analysis.body.objects))
      if (object.kind == ObjectKind::Local && subject_.outline[object.statement].begin < begin &&
          llvm::any_of(
              object.alive, [&](unsigned at) { return lineOf(*subject_.analysis.body.suspensions[at]); }) &&
          (!destructorOnlyFrees(object.type) || (object.variable && object.variable->hasAttr<CleanupAttr>()))) {
        doubts_.push_back(reason(Code::SkipsDestructor, subject_.frame.objects[index].name));
        break;
      }
    return llvm::Error::success();
  }

  /// Nothing if it is not in the range.
  std::optional<unsigned> lineOf(const CoroutineSuspendExpr& await) const {
    const auto offset = subject_.text.offsetOf(await.getKeywordLoc());
    return offset && span_.contains(*offset) ? std::optional(subject_.lineOf(*offset)) : std::nullopt;
  }

  bool awaitsOwnKind(const CoroutineSuspendExpr& await) const {
    return familyOf(await.getOperand()->getType()) == familyOf(function_.getReturnType());
  }

  llvm::Error checkAwaits() {
    for (const CoroutineSuspendExpr* await : subject_.analysis.body.suspensions) {
      const std::optional<unsigned> line = lineOf(*await);
      if (!line) continue;
      if (isa<CoyieldExpr>(await)) return refusal(Code::Yields, *line);
      const std::string type = subject_.naming.type(await->getOperand()->getType().getUnqualifiedType());
      const auto call = invocationOf(*await->getOperand()->IgnoreImplicit()->IgnoreParens());
      if (isListed(library_.awaitables, type) ||
          (call && call->named && isListed(library_.awaitables, subject_.naming.function(*call->named))))
        continue;
      if (awaitsOwnKind(*await)) {
        requireListed(type);
      } else if (dropsHandle(*await)) {
        addDoubt(reason(Code::OnlyOwnerResumes, *line), doubts_);
      } else {
        addDoubt(reason(Code::NotInLibrary, "", patternFor(type)), doubts_);
      }
    }
    return llvm::Error::success();
  }

  /// The child ends through a promise of its own, and the parent's gets a result only after the child's objects end.
  void checkExits() {
    const auto check = [&](const Stmt& stmt) {
      if (const FunctionDecl* taker = isa<CoreturnStmt>(stmt) ? effectOf(cast<CoreturnStmt>(stmt)) : nullptr)
        addDoubt(reason(Code::ReturnHasEffects, identifierOf(taker)), doubts_);
    };
    for (const Stmt* statement : range_.statements()) forEachEvaluated(statement, check);
    forEachEvaluated(coroutineBodyOf(function_)->getFallthroughHandler(), check);
  }

  /// A child that ends without suspending must return to its parent, and not call it.
  void checkLoops() {
    const bool repeats = subject_.outline[range_.block.stmt].loop ||
                         llvm::any_of(subject_.outline.order(), llvm::IsaPred<GotoStmt, IndirectGotoStmt>);
    const CoroutineSuspendExpr& last = implicitAwait(coroutineBodyOf(function_)->getFinalSuspendStmt());
    const bool transfers = last.getSuspendReturnType() == CoroutineSuspendExpr::SuspendReturnType::SuspendHandle;
    if (repeats && (transfers ? !subject_.hasTailCalls
                              : subject_.callees.nestingIn(last.getSuspendExpr()).nesting != Nesting::None))
      addDoubt(reason(Code::ChildDeepensStack, subject_.lineOf(span_.begin), transfers ? "1" : ""), doubts_);
  }

  bool isQuiet(const Invocation& call) const {
    if (!call.callee) return false;
    if (isListed(library_.effectFree, subject_.naming.function(*call.callee))) return true;
    const FunctionDecl* definition = call.callee->getDefinition();
    if (definition && coroutineBodyOf(*definition))
      return familyOf(definition->getReturnType()) == familyOf(function_.getReturnType()) &&
             startsSuspended(*definition) && llvm::all_of(definition->parameters(), [](const ParmVarDecl* parameter) {
               return isPlain(parameter->getType());
             });
    const auto* constructor = dyn_cast<CXXConstructorDecl>(call.callee);
    return constructor &&
           (constructor->isTrivial() || (isStandard(*constructor) && !isStream(constructor->getParent()) &&
                                         isPlain(constructor->getFunctionObjectParameterType())));
  }

  /// Whether it only reads, and builds plain values and tasks, so that nobody misses it if it never runs.
  bool isQuiet(const Stmt* stmt) const {
    if (const auto call = invocationOf(*stmt)) {
      if (!isQuiet(*call)) return false;
    } else if (const auto* binary = dyn_cast<BinaryOperator>(stmt)) {
      if (binary->isAssignmentOp()) return false;
    } else if (const auto* unary = dyn_cast<UnaryOperator>(stmt)) {
      if (unary->isIncrementDecrementOp()) return false;
    } else if (const auto* declaration = dyn_cast<DeclStmt>(stmt)) {
      if (!llvm::all_of(declaration->decls(), [](const Decl* decl) {
            const auto* variable = dyn_cast<VarDecl>(decl);
            return variable && variable->hasLocalStorage() && !variable->hasAttrs() &&
                   destructorOnlyFrees(variable->getType());
          }))
        return false;
    } else if (const auto* conversion = dyn_cast<ExplicitCastExpr>(stmt)) {
      if (conversion->isXValue()) return false;  // It would leave a variable moved from.
    } else if (!isa<DeclRefExpr, MemberExpr, CXXThisExpr, ImplicitCastExpr, ParenExpr, ArraySubscriptExpr, FullExpr,
                    MaterializeTemporaryExpr, CXXBindTemporaryExpr, CXXDefaultArgExpr, CXXDefaultInitExpr, InitListExpr,
                    ImplicitValueInitExpr, IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral,
                    CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, UnaryExprOrTypeTraitExpr, NullStmt>(stmt)) {
      return false;
    }
    return llvm::all_of(evaluatedChildren(*stmt), [&](const Stmt* child) { return isQuiet(child); });
  }

  /// Whether a cancelled task that stops in front of the statements would have stopped with nothing more done.
  bool startsWithAwait(llvm::ArrayRef<const Stmt*> statements) const {
    for (const Stmt* stmt : statements) {
      if (const CoawaitExpr* await = awaitOf(stmt)) return awaitsOwnKind(*await) && isQuiet(await->getOperand());
      if (const auto* block = dyn_cast<CompoundStmt>(stmt))
        return startsWithAwait(std::vector<const Stmt*>(block->body_begin(), block->body_end()));
      if (const auto* loop = dyn_cast<ForStmt>(stmt); loop && !loop->getInit() && !loop->getCond())
        return startsWithAwait(loop->getBody());
      if (const auto* loop = dyn_cast<DoStmt>(stmt)) return startsWithAwait(loop->getBody());
      if (const auto* loop = dyn_cast<WhileStmt>(stmt)) {
        const auto* always = dyn_cast<CXXBoolLiteralExpr>(loop->getCond());
        return always && always->getValue() && startsWithAwait(loop->getBody());
      }
      if (!isQuiet(stmt)) return false;
    }
    return false;
  }

  const Subject& subject_;
  const Library& library_;
  const FunctionDecl& function_;
  const Range& range_;
  const Span span_;
  const std::string task_;
  Doubts doubts_;
};

}  // namespace

Reason whyNeverSplit(const Subject& subject) {
  const FunctionDecl& function = *subject.analysis.body.function;
  if (isListed(subject.callees.library.tasks, subject.naming.type(function.getReturnType()))) return {};
  if (llvm::any_of(subject.analysis.body.suspensions, llvm::IsaPred<CoyieldExpr>)) return Code::IsGenerator;
  return destroysItself(function) ? Code::FrameDestroysItself : Reason();
}

llvm::Expected<Doubts> proveAwaiting(const Subject& subject, const Range& range) {
  return Prover(subject, range).run();
}

}  // namespace corosize
