#include "worker/tasks/transfer.h"
#include "worker/uses/use.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

namespace corosize {

using namespace clang;

namespace {

/// A loop of no more passes than this takes some tens of kilobytes.
constexpr std::int64_t kFewPasses = 256;

std::optional<std::int64_t> constantOf(const Expr* expr, const ASTContext& ast) {
  const auto value = expr && !expr->isValueDependent() ? expr->getIntegerConstantExpr(ast) : std::nullopt;
  return value && value->isRepresentableByInt64() && value->getSignificantBits() <= 32 ? value->tryExtValue()
                                                                                       : std::nullopt;
}

/// Of `for (int i = 0; i < 3; ++i)` and its like, where nothing else changes the counter.
std::optional<std::int64_t> countedPasses(const ForStmt& loop, const Outline& outline, const ASTContext& ast) {
  const auto* test = dyn_cast_or_null<BinaryOperator>(loop.getCond());
  const auto* name = test && test->isComparisonOp() ? dyn_cast<DeclRefExpr>(test->getLHS()->IgnoreImpCasts()) : nullptr;
  const auto* counter = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  if (!counter || !loop.getInc() || !loop.getInit() || outline.declarationOf(counter) != loop.getInit())
    return std::nullopt;
  const auto isChanged = [&](const DeclRefExpr* mention) {
    const Use use = useOf(*mention, outline);
    return use.user != loop.getInc() && use.canChange();
  };
  const auto first = constantOf(counter->getInit(), ast);
  const auto last = constantOf(test->getRHS(), ast);
  if (!first || !last || llvm::any_of(outline.usesOf(counter), isChanged)) return std::nullopt;
  return std::abs(*last - *first) + (test->getOpcode() == BO_LE || test->getOpcode() == BO_GE ? 1 : 0);
}

std::optional<std::int64_t> passesOf(const Stmt& loop, const Outline& outline, const ASTContext& ast) {
  if (const auto* counted = dyn_cast<ForStmt>(&loop)) return countedPasses(*counted, outline, ast);
  if (const auto* once = dyn_cast<DoStmt>(&loop); once && constantOf(once->getCond(), ast) == 0) return 1;
  const auto* ranged = dyn_cast<CXXForRangeStmt>(&loop);
  const auto* array = ranged ? ast.getAsConstantArrayType(ranged->getRangeInit()->getType()) : nullptr;
  return array ? std::optional(array->getSExtSize()) : std::nullopt;
}

/// The innermost loop, from `loop` outwards, by which there are more than a few passes. Null if there is none, or if
/// one of them is `unwinding`.
const Stmt* longLoop(const Stmt* loop, const llvm::DenseSet<const Stmt*>& unwinding, const Outline& outline,
                     const ASTContext& ast) {
  for (std::int64_t passes = 1; loop && !unwinding.contains(loop); loop = outline[loop].loop) {
    passes *= std::min(passesOf(*loop, outline, ast).value_or(kFewPasses + 1), kFewPasses + 1);
    if (passes > kFewPasses) return loop;
  }
  return nullptr;
}

bool transfers(const CoroutineSuspendExpr& await) {
  return await.getSuspendReturnType() == CoroutineSuspendExpr::SuspendReturnType::SuspendHandle;
}

bool alwaysSuspends(const CoroutineSuspendExpr& await, const ASTContext& ast) {
  return await.getSuspendReturnType() == CoroutineSuspendExpr::SuspendReturnType::SuspendVoid &&
         constantReadiness(await, ast) == false;
}

/// Whether it runs on each pass through its loop, or else through the function.
bool isCertain(const Stmt& stmt, const Outline& outline) {
  const Outline::Node node = outline[&stmt];
  for (const Stmt* at = &stmt; isa_and_nonnull<Expr>(at); at = outline[at].parent)
    if (const auto* both = dyn_cast_or_null<BinaryOperator>(outline[at].parent);
        both && both->isLogicalOp() && both->getRHS() == at)
      return false;
  if (!node.loop) return node.arm == 0;
  // What follows `if (done) break;` is in an arm, and still runs on each pass but the last.
  for (const Stmt* at = node.parent; at != node.loop; at = outline[at].parent)
    if (isa<IfStmt, SwitchStmt, ConditionalOperator>(at) && outline[at].arm != node.arm) return false;
  return llvm::none_of(outline.order(), [&](const Stmt* other) {
    return isa<ContinueStmt>(other) && outline[other].loop == node.loop && outline[other].end < node.end;
  });
}

}  // namespace

void describeTransfers(const FunctionDecl& definition, const Outline& outline, llvm::ArrayRef<Ownership> owners,
                       Calls& calls) {
  const ASTContext& ast = definition.getASTContext();
  llvm::DenseSet<const Stmt*> unwinding;  // Loops, and null for the function.
  for (const Stmt* stmt : outline.order())
    if (const auto* await = dyn_cast<CoroutineSuspendExpr>(stmt);
        await && alwaysSuspends(*await, ast) && isCertain(*await, outline))
      unwinding.insert(outline[await].loop);
  calls.waits = unwinding.contains(nullptr);

  for (const auto [call, owner] : llvm::zip(calls.sites, owners)) {
    if (owner.awaits.empty()) call.certain = owner.until == Ownership::kForever && call.arm == 0;
    if (owner.awaits.size() != 1) continue;
    const auto& await = *cast<CoroutineSuspendExpr>(owner.awaits.front());
    const Stmt* loop = outline[&await].loop;
    if (const Stmt* repeats = transfers(await) ? longLoop(loop, unwinding, outline, ast) : nullptr)
      call.loop = ast.getSourceManager().getExpansionLineNumber(repeats->getBeginLoc());
    call.certain = (!loop || call.loop != 0) && isCertain(await, outline);
  }
}

}  // namespace corosize
