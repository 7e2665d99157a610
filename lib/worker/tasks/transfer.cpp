#include "worker/tasks/transfer.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

namespace corosize {

using namespace clang;

namespace {

/// A loop of no more passes than this takes some tens of kilobytes.
constexpr std::int64_t kFewPasses = 256;

bool isShort(const Stmt& loop, const ASTContext& ast) {
  const auto* counted = dyn_cast<ForStmt>(&loop);
  const auto* test = dyn_cast_or_null<BinaryOperator>(counted && counted->getInc() ? counted->getCond() : nullptr);
  if (!test || (test->getOpcode() != BO_LT && test->getOpcode() != BO_LE)) return false;
  const std::optional<llvm::APSInt> limit = test->getRHS()->getIntegerConstantExpr(ast);
  return limit && *limit > 0 && *limit <= kFewPasses;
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
    if (loop && transfers(await) && !unwinding.contains(loop) && !isShort(*loop, ast))
      call.loop = ast.getSourceManager().getExpansionLineNumber(loop->getBeginLoc());
    call.certain = (!loop || call.loop != 0) && isCertain(await, outline);
  }
}

}  // namespace corosize
