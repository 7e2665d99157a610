// starving-loop: a loop starves if there is a way round it on which
//   - no await is able to suspend or spends budget, and
//   - no test of the loop's own progress can lead out of it or to such an await.
//
// Whether another library's awaitable can suspend is for the configuration to say, and the analysis does not read
// that. So each way round is recorded with the awaitables that it passes, and `check` decides.
#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <set>

#include "support/error.h"
#include "worker/frontend/naming.h"
#include "worker/frontend/syntax.h"
#include "worker/lint/locks.h"
#include "worker/lint/paths.h"
#include "worker/lint/progress.h"
#include "worker/lint/source_rule.h"
#include "worker/uses/callees.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

using Way = std::set<Awaited>;
using Ways = std::vector<Way>;  ///< Empty: every path suspends or leaves.

constexpr std::size_t kMaxWays = 8;
/// A way that passes more kinds of awaitable than this is taken to suspend, which keeps the work linear.
constexpr std::size_t kMaxAwaitables = 8;

/// Keeps the shortest, and drops any that passes all that another does.
Ways either(Ways ways, const Ways& others) {
  llvm::append_range(ways, others);
  llvm::stable_sort(ways, [](const Way& a, const Way& b) { return a.size() < b.size(); });
  Ways kept;
  for (Way& way : ways)
    if (kept.size() < kMaxWays && way.size() <= kMaxAwaitables &&
        llvm::none_of(kept, [&](const Way& k) { return std::ranges::includes(way, k); }))
      kept.push_back(std::move(way));
  return kept;
}

Ways both(const Ways& first, const Ways& second) {
  Ways ways;
  for (const Way& a : first)
    for (const Way& b : second) ways.emplace_back(a).insert(b.begin(), b.end());
  return either(std::move(ways), {});
}

bool isRuntimeTask(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return isInRuntime(record) && identifierOf(record) == "Task";
}

/// The ways through an await that do not suspend.
class Awaits {
 public:
  explicit Awaits(const Naming& naming) : naming_(naming) {}

  Ways through(const CoroutineSuspendExpr& await) {
    if (!canSuspend(await, naming_.ast())) return {Way()};
    return isa<CoyieldExpr>(await) ? Ways() : throughOperand(*await.getOperand());
  }

 private:
  Ways throughOperand(const Expr& written) {
    const Expr* operand = valueIn(written);
    const auto call = isa<CallExpr>(operand) ? invocationOf(*operand) : std::nullopt;
    if (!isInRuntime(operand->getType()->getAsCXXRecordDecl())) return {{awaitedAs(written, naming_)}};
    // The runtime's awaitables all spend budget, but for a task, which spends only what its body does.
    if (!isRuntimeTask(operand->getType()) || !call || !call->callee) return {};
    if (isInRuntime(call->callee) && llvm::is_contained({"with_labels", "unconstrained"}, identifierOf(call->callee)))
      return throughOperand(*call->arguments.back());
    if (!coroutineBodyOf(*call->callee)) return {};
    if (const auto [at, isNew] = bodies_.try_emplace(call->callee); !isNew) return at->second;
    // Its branches depend on arguments that are not followed, so any await in it counts.
    Ways ways{Way()};
    forEachEvaluated(writtenBodyOf(*call->callee), [&](const Stmt& stmt) {
      if (const auto* await = dyn_cast<CoroutineSuspendExpr>(&stmt); await && !ways.empty())
        ways = both(ways, through(*await));
    });
    return bodies_[call->callee] = ways;
  }

  const Naming& naming_;
  llvm::DenseMap<const FunctionDecl*, Ways> bodies_;
};

struct LoopParts {
  const Stmt* variable = nullptr;
  const Expr* condition = nullptr;
  const Stmt* body = nullptr;
  const Stmt* step = nullptr;
};

LoopParts partsOf(const Stmt& loop) {
  if (const auto* s = dyn_cast<ForStmt>(&loop))
    return {s->getConditionVariableDeclStmt(), s->getCond(), s->getBody(), s->getInc()};
  if (const auto* s = dyn_cast<WhileStmt>(&loop))
    return {s->getConditionVariableDeclStmt(), s->getCond(), s->getBody()};
  if (const auto* s = dyn_cast<DoStmt>(&loop)) return {nullptr, s->getCond(), s->getBody()};
  const auto& s = cast<CXXForRangeStmt>(loop);
  return {nullptr, s.getCond(), s.getBody(), s.getInc()};
}

class Rounds {
 public:
  Rounds(const Stmt& loop, const Outline& outline, Awaits& awaits, const ASTContext& ast)
      : loop_(loop), progress_(loop, outline), awaits_(awaits), ast_(ast) {}

  Ways find() {
    const LoopParts parts = partsOf(loop_);
    if (isa<CXXForRangeStmt>(loop_) || constant(parts.condition) == false || progress_.advances(parts.condition))
      return {};
    canEnd_ = matters(*parts.body, /*ownsBreak=*/false, /*ownsContinue=*/true);
    Jumps jumps;
    const Ways tested = walk(parts.condition, walk(parts.variable, {Way()}, jumps), jumps);
    const Ways end = walk(parts.body, tested, jumps);
    return walk(parts.step, either(end, jumps.continued), jumps);
  }

 private:
  struct Jumps {
    Ways continued;
    Ways broken;
    Ways switched;  ///< The ways into the enclosing `switch`.
  };

  std::optional<bool> constant(const Expr* condition) const {
    bool value = true;
    if (!condition || (!condition->HasSideEffects(ast_) && condition->EvaluateAsBooleanCondition(value, ast_)))
      return value;
    return std::nullopt;
  }

  static bool leaves(const Stmt& stmt) {
    const auto call = invocationOf(stmt);
    return isa<CoreturnStmt, GotoStmt, IndirectGotoStmt, CXXThrowExpr>(stmt) ||
           (call && call->named && call->named->isNoReturn());
  }

  /// Whether the choice that `stmt` makes can end a run without suspensions.
  bool matters(const Stmt& stmt, bool ownsBreak, bool ownsContinue) {
    if (leaves(stmt) || (isa<BreakStmt>(stmt) && !ownsBreak) || (isa<ContinueStmt>(stmt) && !ownsContinue)) return true;
    if (const auto* await = dyn_cast<CoroutineSuspendExpr>(&stmt); await && awaits_.through(*await) != Ways{Way()})
      return true;
    return llvm::any_of(evaluatedChildren(stmt), [&](const Stmt* child) {
      return matters(*child, ownsBreak || isLoop(stmt) || isa<SwitchStmt>(stmt), ownsContinue || isLoop(stmt));
    });
  }
  bool turnsInTime(const Stmt& choice, const Stmt* condition) {
    return canEnd_ && progress_.advances(condition) && matters(choice, false, false);
  }

  /// The ways from the top of the loop to the end of `stmt`, given those to its start.
  Ways walk(const Stmt* stmt, Ways ways, Jumps& jumps) {
    if (!stmt) return ways;
    if (isa<SwitchCase>(stmt)) ways = either(ways, jumps.switched);
    if (isa<BreakStmt, ContinueStmt>(stmt)) {
      Ways& target = isa<BreakStmt>(stmt) ? jumps.broken : jumps.continued;
      target = either(target, ways);
      return {};
    }
    if (isLoop(*stmt)) return walkLoop(*stmt, ways, jumps);
    if (const auto* s = dyn_cast<SwitchStmt>(stmt)) return walkSwitch(*s, ways, jumps);
    if (const auto* s = dyn_cast<IfStmt>(stmt)) {
      ways = walk(s->getConditionVariableDeclStmt(), walk(s->getInit(), ways, jumps), jumps);
      return walkChoice(*s, s->getCond(), s->getThen(), s->getElse(), ways, jumps);
    }
    if (const auto* s = dyn_cast<ConditionalOperator>(stmt))
      return walkChoice(*s, s->getCond(), s->getTrueExpr(), s->getFalseExpr(), ways, jumps);
    // Exceptions are taken to be rare.
    if (const auto* s = dyn_cast<CXXTryStmt>(stmt)) return walk(s->getTryBlock(), ways, jumps);
    for (const Stmt* child : evaluatedChildren(*stmt)) ways = walk(child, std::move(ways), jumps);
    if (const auto* await = dyn_cast<CoroutineSuspendExpr>(stmt); await && !ways.empty())
      return both(ways, awaits_.through(*await));
    if (leaves(*stmt)) ways.clear();
    return ways;
  }

  Ways walkChoice(const Stmt& choice, const Expr* condition, const Stmt* yes, const Stmt* no, Ways ways, Jumps& jumps) {
    if (turnsInTime(choice, condition)) return {};
    ways = walk(condition, ways, jumps);
    if (const std::optional<bool> known = condition ? constant(condition) : false)
      return walk(*known ? yes : no, ways, jumps);
    const Ways taken = walk(yes, ways, jumps);
    return either(taken, walk(no, ways, jumps));
  }

  Ways walkLoop(const Stmt& loop, Ways ways, Jumps& jumps) {
    const LoopParts parts = partsOf(loop);
    // A loop that awaits is taken to run at least once.
    if (const auto* s = dyn_cast<ForStmt>(&loop)) ways = walk(s->getInit(), ways, jumps);
    if (const auto* s = dyn_cast<CXXForRangeStmt>(&loop)) ways = walk(s->getRangeInit(), ways, jumps);
    if (turnsInTime(loop, parts.condition)) return {};
    Jumps inner;
    ways = walk(parts.condition, walk(parts.variable, ways, inner), inner);
    ways = walk(parts.body, ways, inner);
    ways = walk(parts.step, either(ways, inner.continued), inner);
    // One without end is reported by itself.
    if (constant(parts.condition) == true && !hasOwnBreak(*parts.body)) return {};
    return either(ways, inner.broken);
  }

  static bool hasOwnBreak(const Stmt& stmt) {
    return isa<BreakStmt>(stmt) || (!isLoop(stmt) && !isa<SwitchStmt>(stmt) &&
                                    llvm::any_of(evaluatedChildren(stmt), [](auto* s) { return hasOwnBreak(*s); }));
  }

  Ways walkSwitch(const SwitchStmt& choice, Ways ways, Jumps& jumps) {
    if (turnsInTime(choice, choice.getCond())) return {};
    ways = walk(choice.getConditionVariableDeclStmt(), walk(choice.getInit(), ways, jumps), jumps);
    Jumps inner{.switched = walk(choice.getCond(), ways, jumps)};
    ways = walk(choice.getBody(), {}, inner);
    jumps.continued = either(jumps.continued, inner.continued);
    return either(ways, inner.broken);
  }

  const Stmt& loop_;
  Progress progress_;
  Awaits& awaits_;
  const ASTContext& ast_;
  bool canEnd_ = true;  ///< Its body has a way out or an await, for a `continue` to skip.
};

/// `co_await forever(); for (;;) {}` at the end of a body says that the await never returns, as Asio's does.
bool marksUnreachable(const Stmt& loop, const FunctionDecl& coroutine) {
  const auto* body = dyn_cast<CompoundStmt>(writtenBodyOf(coroutine));
  const auto* before =
      body && body->size() > 1 && body->body_back() == &loop ? dyn_cast<Expr>(body->body_rbegin()[1]) : nullptr;
  const LoopParts parts = partsOf(loop);
  return before && isa<CoawaitExpr>(before->IgnoreImplicit()->IgnoreParenCasts()) && parts.body->children().empty() &&
         isa<CompoundStmt, NullStmt>(parts.body) && (!parts.condition || isa<CXXBoolLiteralExpr>(parts.condition));
}

/// A task may resume on another thread, where it cannot release a lock or read the same thread-local.
bool mustStayOnThread(const Outline& outline) {
  return llvm::any_of(outline.order(), [](const Stmt* stmt) {
    const VarDecl* variable = variableIn(stmt);
    return (variable && variable->getTLSKind() != VarDecl::TLS_None) || lockTakenBy(*stmt) ||
           (isa<CXXConstructExpr, CallExpr>(stmt) && isGuard(cast<Expr>(stmt)->getType()));
  });
}

/// Inserts `co_await corosize::consume_budget();` after the brace that opens the loop's body.
std::vector<Edit> budgetEdit(const Stmt& loop, const Outline& outline, const Naming& naming) {
  const ASTContext& ast = naming.ast();
  const SourceManager& sources = ast.getSourceManager();
  const auto* body = dyn_cast<CompoundStmt>(partsOf(loop).body);
  if (!body || body->getLBracLoc().isMacroID() || mustStayOnThread(outline)) return {};
  for (const Stmt* outer = &loop; outer; outer = outline[outer].parent)
    if (isa<CXXCatchStmt>(outer)) return {};  // No co_await is allowed in a handler.
  const auto* space = ast.getTranslationUnitDecl()->lookup(&ast.Idents.get("corosize")).find_first<NamespaceDecl>();
  const auto* spend = space ? space->lookup(&ast.Idents.get("consume_budget")).find_first<FunctionDecl>() : nullptr;
  if (!spend || !sources.isBeforeInTranslationUnit(spend->getLocation(), body->getLBracLoc())) return {};

  const SourceLocation where = body->getLBracLoc().getLocWithOffset(1);
  const auto [file, offset] = sources.getDecomposedLoc(where);
  const llvm::StringRef rest = sources.getBufferData(file).drop_front(offset);
  std::string separator = " ";
  if (!body->body_empty() && (rest.starts_with("\n") || rest.starts_with("\r\n"))) {
    const SourceLocation first = sources.getExpansionLoc(body->body_front()->getBeginLoc());
    separator = (rest.starts_with("\n") ? "\n" : "\r\n") + Lexer::getIndentationForLine(first, sources).str();
  }
  return {{.begin = naming.locate(where),
           .end = naming.locate(where),
           .offset = offset,
           .replacement = separator + "co_await corosize::consume_budget();"}};
}

Fix budgetFix(const Spot& spot) {
  if (!isRuntimeTask(spot.function.getReturnType())) return {};
  Fix fix{.title = "await consume_budget() in each iteration",
          .edits = budgetEdit(spot.stmt, spot.outline, spot.naming)};
  // A function can take a lock and return with it.
  for (const Stmt* stmt : spot.outline.order()) {
    const auto call = isa<CallExpr, CXXConstructExpr>(stmt) ? invocationOf(*stmt) : std::nullopt;
    if (!call || isInRuntime(call->named) || !mayReturnLocked(*call, spot.callees)) continue;
    fix.safety = Safety::Unsafe;
    fix.doubts = {reason(Code::MayHoldLock, identifierOf(call->named), spot.naming.locate(stmt->getBeginLoc()).line)};
    break;
  }
  return fix;
}

/// A generator that awaits nothing is run by its caller, not by a scheduler.
bool isGenerator(const Outline& outline) {
  return llvm::any_of(outline.order(), llvm::IsaPred<CoyieldExpr>) &&
         llvm::none_of(outline.order(), llvm::IsaPred<CoawaitExpr>);
}

std::vector<Hazard> find(const Spot& spot) {
  const auto& [loop, coroutine, outline, naming] = std::tie(spot.stmt, spot.function, spot.outline, spot.naming);
  if (!spot.paths || !isLoop(loop) || isGenerator(outline) || marksUnreachable(loop, coroutine)) return {};
  Awaits awaits(naming);
  std::vector<Hazard> hazards;
  for (const Way& way : Rounds(loop, outline, awaits, naming.ast()).find())
    hazards.push_back(
        {.location = naming.locate(loop.getBeginLoc()),
         .message =
             "this loop has no bound, and can go round without suspending, so other tasks on its thread can starve",
         .fix = budgetFix(spot),
         .awaits = {way.begin(), way.end()}});
  return hazards;
}

}  // namespace

extern const SourceRule kStarvingLoop{
    {"starving-loop", "A loop can run for ever without suspending",
     "Scheduling is cooperative. A loop that goes round without suspending holds its thread, and the tasks that wait "
     "for that thread do not run.",
     "Await something that yields on each way round the loop, such as corosize::consume_budget()."},
    find};

}  // namespace corosize
