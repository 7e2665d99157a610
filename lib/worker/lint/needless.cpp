// needless-coroutine: does it only await one call, whose task it could return?
#include <clang/AST/ASTContext.h>
#include <clang/Lex/Lexer.h>

#include "worker/frontend/outline.h"
#include "worker/lint/paths.h"
#include "worker/lint/source_rule.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

/// The await of `co_return co_await f();` or `co_await f();`
const CoawaitExpr* onlyAwait(const Stmt& statement) {
  const auto* exit = dyn_cast<CoreturnStmt>(&statement);
  const Expr* expr = exit ? exit->getOperand() : dyn_cast<Expr>(&statement);
  return expr ? dyn_cast<CoawaitExpr>(expr->IgnoreUnlessSpelledInSource()) : nullptr;
}

/// Whether the callee gets the same when the argument is evaluated sooner, and with no frame to hold it. A parameter
/// that is moved into it is added to `moved`.
bool isTimeless(const Expr& argument, QualType taken, const ASTContext& ast, llvm::DenseSet<const VarDecl*>& moved) {
  const Expr* expr = argument.IgnoreUnlessSpelledInSource();
  const auto call = isa<CallExpr>(expr) ? invocationOf(*expr) : std::nullopt;
  const bool moves = call && isIdentity(call->named);
  const auto* parameter =
      dyn_cast_or_null<ParmVarDecl>(variableIn(moves ? call->arguments.front()->IgnoreParenImpCasts() : expr));
  if (isa<CXXThisExpr>(expr)) return !taken->isReferenceType();
  if (!parameter) return !taken->isReferenceType() && !taken->isRecordType() && argument.isEvaluatable(ast);
  const QualType given = parameter->getType();
  if (given->isReferenceType() != taken->isReferenceType() ||
      !ASTContext::hasSameUnqualifiedType(given.getNonReferenceType(), taken.getNonReferenceType()))
    return false;
  if (moves) moved.insert(parameter);
  return true;
}

std::vector<Edit> plainReturn(const Stmt& statement, const CoawaitExpr& await, const Naming& naming) {
  const SourceManager& sources = naming.ast().getSourceManager();
  const SourceLocation begin = statement.getBeginLoc();
  const SourceLocation end = await.getKeywordLoc().getLocWithOffset(std::size("co_await") - 1);
  if (begin.isMacroID() || end.isMacroID()) return {};
  const llvm::StringRef words =
      Lexer::getSourceText(CharSourceRange::getCharRange(begin, end), sources, naming.ast().getLangOpts());
  if (words.contains('(')) return {};
  return {{naming.locate(begin), naming.locate(end), sources.getFileOffset(begin), static_cast<unsigned>(words.size()),
           words.str(), "return"}};
}

std::vector<Hazard> find(const Spot& spot) {
  const FunctionDecl& function = spot.function;
  const auto* body = dyn_cast<CompoundStmt>(&spot.stmt);
  if (!spot.paths || !body || body != writtenBodyOf(function) || body->size() != 1) return {};
  const ASTContext& ast = spot.naming.ast();
  // Another build may have more statements in it.
  if (Lexer::getSourceText(CharSourceRange::getTokenRange(body->getSourceRange()), ast.getSourceManager(),
                           ast.getLangOpts())
          .contains('#'))
    return {};
  const CoawaitExpr* await = onlyAwait(*body->body_front());
  const auto* expr = await ? dyn_cast<CallExpr>(valueIn(*await->getOperand())) : nullptr;
  const auto call = expr && expr->isPRValue() ? invocationOf(*expr) : std::nullopt;
  if (!call || !call->callee || call->callee->isVariadic() ||
      call->callee->getCanonicalDecl() == function.getCanonicalDecl() ||
      !ASTContext::hasSameType(expr->getType(), function.getReturnType()) ||
      call->arguments.size() != call->callee->getNumParams() + (call->hasObject ? 1 : 0))
    return {};
  llvm::DenseSet<const VarDecl*> moved;
  for (const auto [index, argument] : llvm::enumerate(call->arguments)) {
    const QualType taken = !call->hasObject || index != 0
                               ? call->callee->getParamDecl(index - (call->hasObject ? 1 : 0))->getType()
                           : argument->getType()->isPointerType() ? argument->getType()
                                                                  : ast.getLValueReferenceType(argument->getType());
    if (!isTimeless(*argument, taken, ast, moved)) return {};
  }
  // One that stays may be there to keep something alive.
  if (llvm::any_of(function.parameters(),
                   [&](const ParmVarDecl* p) { return p->getType().isDestructedType() && !moved.contains(p); }))
    return {};
  return {{.location = spot.naming.locate(function.getLocation()),
           .message = "this coroutine only passes on one task, and could be a plain function",
           .fix = {.title = "return the task; review this, since its promise may do more than pass it on",
                   .safety = Safety::Unsafe,
                   .edits = plainReturn(*body->body_front(), *await, spot.naming)},
           .savesFrame = true,
           // Its body would run sooner, unless the callee holds back as it did.
           .callee = spot.paths->isLazy() ? spot.symbolOf(*call->callee) : ""}};
}

}  // namespace

extern const SourceRule kNeedlessCoroutine{
    {.id = "needless-coroutine",
     .summary = "A coroutine only forwards one await",
     .description = "It costs a frame and an allocation, and does nothing that returning the callee's task would not.",
     .remedy = "Return the task instead of awaiting it.",
     .isOptional = true},
    find};

}  // namespace corosize
