#include "worker/frontend/counters.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "worker/frontend/syntax.h"

namespace corosize {

using namespace clang;

namespace {

bool isLogical(const Expr* expr) {
  const auto* binary = dyn_cast<BinaryOperator>(expr);
  return binary && binary->isLogicalOp();
}

/// Numbers the counters as Clang's code generator does.
class Numbering : public ConstDynamicRecursiveASTVisitor {
 public:
  bool TraverseLambdaExpr(const LambdaExpr* lambda) override {
    for (const auto [capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits()))
      TraverseLambdaCapture(lambda, &capture, value);
    return true;
  }

  bool VisitFunctionDecl(const FunctionDecl*) override { return ++count; }

  bool VisitStmt(const Stmt* stmt) override {
    const auto* expr = dyn_cast<Expr>(stmt);
    if (isLoop(*stmt) || (expr && isLogical(expr)) ||
        isa<LabelStmt, SwitchStmt, SwitchCase, IfStmt, CXXTryStmt, CXXCatchStmt, AbstractConditionalOperator>(stmt))
      numbers[stmt] = count++;
    if (!expr || !isLogical(expr)) return true;
    // The right side has one too, unless it is another `&&` or `||`.
    const Expr* right = cast<BinaryOperator>(expr)->getRHS()->IgnoreParens();
    while (isa<UnaryOperator>(right) && cast<UnaryOperator>(right)->getOpcode() == UO_LNot)
      right = cast<UnaryOperator>(right)->getSubExpr()->IgnoreParens();
    count += isLogical(right) ? 0 : 1;
    return true;
  }

  unsigned count = 0;
  llvm::DenseMap<const Stmt*, unsigned> numbers;
};

/// How many times each counter goes into a count.
using Sum = std::map<unsigned, int>;

Sum plus(Sum sum, const Sum& other, int factor = 1) {
  for (const auto& [counter, times] : other) sum[counter] += factor * times;
  std::erase_if(sum, [](const auto& term) { return term.second == 0; });
  return sum;
}

class Lines {
 public:
  Lines(const Numbering& numbering, const Naming& naming) : numbers_(numbering.numbers), naming_(naming) {}

  /// Returns the count after `stmt`, given that before it. A loop is taken to be left as often as it is entered.
  Sum walk(const Stmt* stmt, Sum count) {
    if (!stmt) return count;
    const Sum own = numbers_.contains(stmt) ? Sum{{numbers_.lookup(stmt), 1}} : Sum();
    if (isa<SwitchCase, LabelStmt, CXXCatchStmt>(stmt)) count = isa<SwitchCase>(stmt) ? plus(count, own) : own;
    // Of several statements on a line, the first await says most.
    const unsigned line = naming_.locate(stmt->getBeginLoc()).line;
    if (!lines.contains(line) || (isa<CoroutineSuspendExpr>(stmt) && awaits_.insert(line).second)) lines[line] = count;
    if (const auto* branch = dyn_cast<IfStmt>(stmt); branch && !branch->isConstexpr() && !branch->isConsteval()) {
      for (const Stmt* part : std::initializer_list<const Stmt*>{
               branch->getInit(), branch->getConditionVariableDeclStmt(), branch->getCond()})
        walk(part, count);
      const Sum taken = walk(branch->getThen(), own);
      return plus(taken, walk(branch->getElse(), plus(count, own, -1)));
    }
    if (const auto* choice = dyn_cast<ConditionalOperator>(stmt)) {
      walk(choice->getCond(), count);
      walk(choice->getTrueExpr(), own);
      walk(choice->getFalseExpr(), plus(count, own, -1));
      return count;
    }
    Sum inner = count;
    for (const Stmt* child : evaluatedChildren(*stmt)) {
      const auto* counted = dyn_cast<ForStmt>(stmt);
      // The counter of a `do` leaves out its first pass.
      if (isLoop(*stmt))
        inner = counted && child == counted->getInit() ? count : isa<DoStmt>(stmt) ? plus(count, own) : own;
      if (const auto* choice = dyn_cast<SwitchStmt>(stmt); choice && child == choice->getBody()) inner.clear();
      inner = walk(child, std::move(inner));
    }
    if (isa<CoreturnStmt, BreakStmt, ContinueStmt, GotoStmt, IndirectGotoStmt, CXXThrowExpr>(stmt)) return {};
    return isa<SwitchStmt, CXXTryStmt>(stmt) ? own : isLoop(*stmt) ? count : inner;
  }

  std::map<unsigned, Sum> lines;

 private:
  const llvm::DenseMap<const Stmt*, unsigned>& numbers_;
  const Naming& naming_;
  std::set<unsigned> awaits_;
};

}  // namespace

void describeCounters(const FunctionDecl& function, const Naming& naming, Coroutine& coroutine) {
  Numbering numbering;
  numbering.TraverseDecl(&function);
  coroutine.counters = numbering.count;
  Lines lines(numbering, naming);
  lines.walk(writtenBodyOf(function), {{0, 1}});
  lines.lines.try_emplace(coroutine.location.line, Sum{{0, 1}});
  const Sum* last = nullptr;  // A line that is left out runs as often as the one before it.
  for (const auto& [line, sum] : lines.lines) {
    if (line < coroutine.location.line || line > coroutine.endLine || (last && *last == sum)) continue;
    last = &sum;
    CountedLine& counted = coroutine.counted.emplace_back(line);
    for (const auto& [counter, times] : sum) {
      std::vector<unsigned>& terms = times > 0 ? counted.added : counted.subtracted;
      terms.insert(terms.end(), std::abs(times), counter);
    }
  }
}

}  // namespace corosize
