#include "worker/tweaks/expression.h"

#include <clang/AST/ASTContext.h>

#include "support/error.h"
#include "worker/tweaks/proof.h"
#include "worker/tweaks/stack.h"

namespace corosize {

using namespace clang;

namespace {

bool isWithin(const Stmt* inner, const Stmt& outer, const Outline& outline) {
  return inner && outline[&outer].begin <= outline[inner].begin && outline[inner].end <= outline[&outer].end;
}

/// The outermost node that is the same value as `expr`, or a scalar made from it.
const Stmt* withWrappers(const Expr& expr, const Outline& outline) {
  const Stmt* at = &expr;
  while (isa_and_nonnull<FullExpr, CXXBindTemporaryExpr, ParenExpr, ImplicitCastExpr>(outline[at].parent))
    at = outline[at].parent;
  return at;
}

bool isStatement(const Expr& expr, const Outline& outline) {
  const Stmt* top = withWrappers(expr, outline);
  const Stmt* parent = outline[top].parent;
  if (const auto* branch = dyn_cast_or_null<IfStmt>(parent))
    return top == branch->getThen() || top == branch->getElse();
  if (const auto* loop = dyn_cast_or_null<ForStmt>(parent)) return top == loop->getBody();
  if (const auto* loop = dyn_cast_or_null<WhileStmt>(parent)) return top == loop->getBody();
  if (const auto* loop = dyn_cast_or_null<CXXForRangeStmt>(parent)) return top == loop->getBody();
  return isa_and_nonnull<CompoundStmt, LabelStmt, SwitchCase>(parent) &&
         !isa_and_nonnull<StmtExpr>(outline[parent].parent);
}

/// The variable whose whole initialiser it is, if it does not mention that. Its temporaries then end no sooner in a
/// lambda.
const VarDecl* initialisedBy(const Expr& expr, const Subject& subject) {
  const Stmt* top = withWrappers(expr, subject.outline);
  const auto* declaration = dyn_cast_or_null<DeclStmt>(subject.outline[top].parent);
  const auto* variable =
      declaration && declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
  const auto span = subject.text.exactSpan(expr.getSourceRange());
  if (!variable || !span || variable->getInit() != top || isa<DecompositionDecl>(variable)) return nullptr;
  const auto name = subject.text.offsetOf(variable->getLocation());
  return llvm::none_of(subject.mentionsOf(*variable), [&](unsigned at) { return span->contains(at) && at != name; })
             ? variable
             : nullptr;
}

/// For `Type name(arguments)`: the spans of the type and of the brackets. Only a class that is never returned in
/// registers is surely built where the variable is.
std::optional<std::pair<Span, Span>> directInitialiser(const Expr& expr, const Subject& subject) {
  const auto* construction = dyn_cast<CXXConstructExpr>(&expr);
  const VarDecl* variable = construction && !isa<CXXTemporaryObjectExpr>(expr) ? initialisedBy(expr, subject) : nullptr;
  if (!variable || !variable->isDirectInit() || !variable->hasLocalStorage() || variable->isConstexpr() ||
      variable->hasAttrs() || variable->getType()->isArrayType() || variable->getType().isVolatileQualified() ||
      variable->getType()->getContainedDeducedType() ||
      construction->getConstructor()->getParent()->canPassInRegisters())
    return std::nullopt;
  const auto type = subject.text.exactSpan(variable->getTypeSourceInfo()->getTypeLoc().getSourceRange());
  const auto brackets = subject.text.exactSpan(construction->getParenOrBraceRange());
  if (!type || !brackets ||
      subject.text[{subject.text.exactSpan(expr.getSourceRange())->begin, brackets->begin}].rtrim() !=
          variable->getName())
    return std::nullopt;
  return std::pair(*type, *brackets);
}

/// Whether the text of `expr` means the same as the operand of `return` in a lambda, or as a statement.
bool standsAlone(const Expr& expr, const Subject& subject) {
  if (directInitialiser(expr, subject)) return true;
  if (!isa<CallExpr, CXXTemporaryObjectExpr, ExplicitCastExpr, BinaryOperator, UnaryOperator, ConditionalOperator>(
          expr) ||
      !subject.text.exactSpan(expr.getSourceRange()))
    return false;
  if (!subject.body.contains(subject.text.exactSpan(expr.getSourceRange())->begin))
    return false;  // A default argument.
  // Calls that the compiler adds, such as conversions and await_transform, have no text of their own.
  const auto* call = dyn_cast<CallExpr>(&expr);
  if (call && !isa<CXXOperatorCallExpr>(call) &&
      subject.text[*subject.text.exactSpan(expr.getSourceRange())].back() != ')')
    return false;
  if (call &&
      (call->isCoroElideSafe() || isa_and_nonnull<CXXConversionDecl>(call->getDirectCallee()) ||
       llvm::is_contained({"await_transform", "yield_value", "return_value"}, identifierOf(call->getDirectCallee())) ||
       (call->getDirectCallee() && call->getDirectCallee()->getOverloadedOperator() == OO_Coawait)))
    return false;
  return isStatement(expr, subject.outline) || (expr.isPRValue() && !expr.getType().hasQualifiers());
}

/// Whether it makes no difference when `part` is evaluated, against `moved`.
bool commutes(const Stmt& part, Span moved, const Subject& subject) {
  const auto* load = dyn_cast<CastExpr>(&part);
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&part))
    return construction->getNumArgs() == 0 && construction->getConstructor()->isTrivial();
  if (const auto* member = dyn_cast<MemberExpr>(&part)) return !member->getMemberDecl()->getType()->isReferenceType();
  if (!load || load->getCastKind() != CK_LValueToRValue)
    return isa<CastExpr, DeclRefExpr, CXXThisExpr, IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral,
               CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, InitListExpr, ImplicitValueInitExpr, ParenExpr,
               CXXDefaultArgExpr, MaterializeTemporaryExpr>(part);
  const auto* name = dyn_cast<DeclRefExpr>(load->getSubExpr());
  const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable && subject.objectOf(*variable) && isNeverAliased(subject, *variable) &&
         subject.count(identifierOf(variable), moved) == 0;
}

/// The full expression, or the declaration or co_return that it belongs to.
const Stmt* statementOf(const Expr& expr, const Outline& outline) {
  const Stmt* at = &expr;
  while (isa_and_nonnull<Expr, DeclStmt, CoreturnStmt>(outline[at].parent)) at = outline[at].parent;
  return at;
}

/// Whether no two operands within `expr` can tell which of them is evaluated first.
bool hasOneOrder(const Expr& expr, const Subject& subject) {
  const auto matters = [&](const Stmt* operand) {
    bool any = false;
    forEachEvaluated(operand, [&](const Stmt& part) { any = any || !commutes(part, {}, subject); });
    return any;
  };
  bool hasOne = true;
  forEachEvaluated(&expr, [&](const Stmt& part) {
    const auto* unary = dyn_cast<UnaryOperator>(&part);
    const auto* binary = dyn_cast<BinaryOperator>(&part);
    const bool writes = (unary && unary->isIncrementDecrementOp()) || (binary && binary->isAssignmentOp());
    hasOne = hasOne && !writes && llvm::count_if(evaluatedChildren(part), matters) < 2;
  });
  return hasOne;
}

/// The doubts about ending the temporaries within `expr` as soon as it has its value.
llvm::Expected<Doubts> proveIsolation(const Expr& expr, const Subject& subject) {
  std::vector<unsigned> inside;
  for (const auto [index, object] : llvm::enumerate(subject.analysis.body.objects)) {
    if (object.expr == &expr || !isWithin(object.expr, expr, subject.outline)) continue;
    if (object.kind == ObjectKind::Local) return refusal(Code::ExtendedByReference, subject.frame.objects[index].name);
    inside.push_back(index);
  }
  bool jumps = false;
  forEachEvaluated(&expr, [&](const Stmt& part) { jumps = jumps || isa<StmtExpr>(part); });
  if (jumps || subject.count("#", *subject.text.exactSpan(expr.getSourceRange())) != 0)
    return refusal(Code::ExpressionHoldsStatements);
  const Span span = *subject.text.exactSpan(expr.getSourceRange());
  Doubts doubts;
  if (!isStatement(expr, subject.outline) && !initialisedBy(expr, subject)) {
    for (const unsigned index : inside)
      if (subject.reaches(expr, index)) return refusal(Code::ValuePointsTo, subject.frame.objects[index].name);
    if (llvm::Error error = proveEarlyEnd(subject, inside, [](unsigned) { return true; }).moveInto(doubts))
      return error;
    crossCheck(subject, inside, span, doubts);
  }
  requireSameInEveryBuild(subject, span, /*rewritten=*/true, doubts);
  requireKnownKinds(subject, &expr, doubts);
  // GCC evaluates arguments from the left in a statement that suspends, and from the right in any other.
  if (subject.model == FrameModel::Gcc && containsSuspension(statementOf(expr, subject.outline)) &&
      !hasOneOrder(expr, subject))
    addDoubt(reason(Code::OrderMayChange, subject.lineOf(span.begin)), doubts);
  return doubts;
}

/// Whether all that `statement` evaluates beside `expr` may as well come before it as after it.
bool commutesWithRest(const Expr& expr, const Stmt& statement, const Subject& subject) {
  const Span moved = *subject.text.exactSpan(expr.getSourceRange());
  bool all = true;
  forEachEvaluated(&statement, [&](const Stmt& part) {
    all = all && (isWithin(&part, expr, subject.outline) || isWithin(&expr, part, subject.outline) ||
                  commutes(part, moved, subject));
  });
  return all;
}

std::optional<Precomputed> planPrecomputed(const Expr& expr, const Subject& subject) {
  const Outline& outline = subject.outline;
  const Span moved = *subject.text.exactSpan(expr.getSourceRange());
  const Stmt* statement = &expr;
  while (statement && !isa_and_nonnull<CompoundStmt>(outline[statement].parent)) statement = outline[statement].parent;
  const auto span = statement ? subject.text.statementSpan(*statement) : std::nullopt;
  const auto* declaration = dyn_cast_or_null<DeclStmt>(statement);
  // A constant binds to `const T&` as the value did, but not to `T&&`.
  const auto* bound = dyn_cast_or_null<MaterializeTemporaryExpr>(outline[withWrappers(expr, outline)].parent);
  const bool isComma = isa<BinaryOperator>(expr) && cast<BinaryOperator>(expr).isCommaOp();
  if (!span || !expr.isPRValue() || !expr.getType()->isArithmeticType() || isComma ||
      (bound && (!bound->isBoundToLvalueReference() || bound->getExtendingDecl())) ||
      !(isa<Expr, CoreturnStmt>(statement) || (declaration && declaration->isSingleDecl())) ||
      !containsSuspension(statement) || statement->getBeginLoc().isMacroID())
    return std::nullopt;
  if (const auto* variable = declaration ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr)
    if (!variable->hasLocalStorage() || subject.count(identifierOf(variable), moved) != 0) return std::nullopt;
  Doubts doubts;
  requireSameInEveryBuild(subject, *span, /*rewritten=*/true, doubts);
  if (!doubts.empty() || !subject.canMove(moved) || !commutesWithRest(expr, *statement, subject)) return std::nullopt;
  for (const Stmt* at = outline[&expr].parent; isa_and_nonnull<Expr>(at); at = outline[at].parent)
    if (const auto* binary = dyn_cast<BinaryOperator>(at);
        isa<AbstractConditionalOperator, CXXNewExpr, LambdaExpr>(at) || (binary && binary->isLogicalOp()))
      return std::nullopt;

  const auto call = invocationOf(expr);
  const std::string stem =
      call && !identifierOf(call->named).empty() ? identifierOf(call->named).str() + "_result" : "result";
  const std::size_t earlier = subject.count("co_await", {0, span->begin}) + subject.count("co_yield", {0, span->begin});
  const std::string name = earlier == 0 ? stem : stem + std::to_string(earlier + 1);
  if (subject.count(name, subject.body) != 0) return std::nullopt;
  return Precomputed{&expr, moved, *span, name};
}

Variant precompute(const Precomputed& precomputed, const Subject& subject) {
  const SourceText& code = subject.text;
  const std::string gap = code.ownLines(precomputed.statement)
                              ? (code.newline() + code.indentationAt(precomputed.statement.begin)).str()
                              : " ";
  const std::string rest = code.edited(precomputed.statement, {code.edit(precomputed.moved, precomputed.name)});
  return {.title = text("compute `{0}` in front of the statement on line {1}", precomputed.name,
                        subject.lineOf(precomputed.statement.begin)),
          .edits = {code.edit(precomputed.statement, text("const auto {0} = {1};{2}{3}", precomputed.name,
                                                          code[precomputed.moved], gap, rest))}};
}

Variant callInPlace(const Expr& expr, bool noInline, const Subject& subject) {
  const Span span = *subject.text.exactSpan(expr.getSourceRange());
  if (const auto direct = directInitialiser(expr, subject)) {
    const auto [type, brackets] = *direct;
    const llvm::StringRef name = subject.text[{span.begin, brackets.begin}].rtrim();
    return {
        .title = text("build `{0}` on line {1} in a lambda", name, subject.lineOf(span.begin)),
        .edits = {subject.text.edit(span, text("{0} = [&]{1} {{ return {2}{3}; }()", name, noInline ? kNoInline : "",
                                               subject.text[type], subject.text[brackets]))}};
  }
  // Two opening brackets would start an attribute.
  const bool afterBracket = subject.text.whole().take_front(span.begin).rtrim().ends_with("[");
  const std::string call = text("[&]{0} ", noInline ? kNoInline : "") +
                           (isStatement(expr, subject.outline) ? "{ " : "{ return ") + subject.text[span].str() +
                           "; }()";
  return {.title = text("evaluate `{0}` on line {1} in a lambda", subject.naming.excerpt(expr.getSourceRange()),
                        subject.lineOf(span.begin)),
          .edits = {subject.text.edit(span, afterBracket ? "(" + call + ")" : call)}};
}

}  // namespace

std::optional<Precomputed> precomputedAround(const Subject& subject, const VarDecl& variable, const Stmt& statement) {
  const auto uses = subject.outline.usesOf(&variable);
  const std::vector<unsigned> mentions = subject.mentionsOf(variable);
  if (uses.empty() || !isWithin(uses.back(), statement, subject.outline)) return std::nullopt;
  for (const Stmt* at = uses.back(); isa_and_nonnull<Expr>(at) && !containsSuspension(at);
       at = subject.outline[at].parent) {
    const Expr& expr = *cast<Expr>(at);
    std::optional<Precomputed> precomputed = standsAlone(expr, subject) ? planPrecomputed(expr, subject) : std::nullopt;
    // It is computed in front of `statement`, so no branch, loop or handler may lie between the two.
    if (!precomputed || statementOf(expr, subject.outline) != &statement ||
        llvm::any_of(mentions, [&](unsigned offset) {
          return precomputed->statement.contains(offset) && !precomputed->moved.contains(offset);
        }))
      continue;
    const auto doubts = llvm::expectedToOptional(proveIsolation(expr, subject));
    if (doubts && doubts->empty()) return precomputed;
  }
  return std::nullopt;
}

llvm::Expected<Variants> isolate(const Stmt* start, bool mustNotInline, const Subject& subject) {
  Variants variants;
  Reason obstacle = Code::PartOfSuspension;
  for (const Stmt* at = start; isa_and_nonnull<Expr>(at) && !containsSuspension(at); at = subject.outline[at].parent) {
    const Expr& expr = *cast<Expr>(at);
    if (!standsAlone(expr, subject)) continue;
    auto doubts = proveIsolation(expr, subject);
    auto more = proveLambda(subject, {at});
    if (llvm::Error error = llvm::joinErrors(doubts.takeError(), more.takeError())) {
      obstacle = reasonOf(std::move(error));
      continue;
    }
    const Span span = *subject.text.exactSpan(expr.getSourceRange());
    requireNoNesting(subject, at, span, std::nullopt, *more);
    // In a statement that suspends, GCC makes the temporaries first, wherever they stand.
    if (const Stmt* statement = statementOf(expr, subject.outline); subject.model == FrameModel::Gcc &&
                                                                    containsSuspension(statement) &&
                                                                    !commutesWithRest(expr, *statement, subject))
      addDoubt(reason(Code::OrderMayChange, subject.lineOf(span.begin)), *doubts);
    const auto add = [&](Variant variant, bool inLambda) {
      variant.doubts = *doubts;
      if (inLambda) llvm::append_range(variant.doubts, *more);
      variants.push_back(std::move(variant));
    };
    if (!mustNotInline && mayShareStack(subject)) {
      if (auto precomputed = planPrecomputed(expr, subject)) add(precompute(*precomputed, subject), false);
      add(callInPlace(expr, false, subject), true);
    }
    add(callInPlace(expr, true, subject), true);
    if (doubts->empty()) break;
  }
  if (variants.empty()) return refusal(obstacle);
  return variants;
}

}  // namespace corosize
