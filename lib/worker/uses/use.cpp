#include "worker/uses/use.h"

#include <clang/AST/ExprCXX.h>

namespace corosize {

using namespace clang;

namespace {

using Kind = std::optional<Use::Kind>;

Kind inOperator(const BinaryOperator& binary, const Expr& operand) {
  const bool isLeft = binary.getLHS() == &operand;
  if (binary.isAssignmentOp()) return isLeft ? Use::Written : Use::Stored;
  if (binary.isCommaOp()) return isLeft ? Kind(Use::Unused) : std::nullopt;
  const bool leadsOn = binary.isPtrMemOp() ? isLeft : binary.getType()->isPointerType();
  return leadsOn ? Kind() : Use::Read;
}

/// Nothing if `parent` stands for the same object, a part of it or its address.
Kind inExpression(const Expr& parent, const Expr& operand) {
  if (const auto* conversion = dyn_cast<CastExpr>(&parent)) {
    if (conversion->getCastKind() == CK_ToVoid) return Use::Unused;
    if (conversion->getCastKind() == CK_PointerToIntegral) return Use::Unknown;
    const bool isValue =
        conversion->getCastKind() == CK_LValueToRValue || (parent.isPRValue() && parent.getType()->isArithmeticType());
    return isValue ? Kind(Use::Read) : std::nullopt;
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(&parent)) {
    if (unary->isIncrementDecrementOp()) return Use::Written;
    return parent.isGLValue() || !parent.getType()->isArithmeticType() ? Kind() : Use::Read;
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(&parent)) return inOperator(*binary, operand);
  if (const auto* choice = dyn_cast<ConditionalOperator>(&parent); choice && choice->getCond() == &operand)
    return Use::Read;
  if (const auto* list = dyn_cast<InitListExpr>(&parent); list && list->isTransparent()) return std::nullopt;
  if (isa<LambdaExpr, InitListExpr, CXXParenListInitExpr, CXXStdInitializerListExpr, CXXNewExpr>(parent))
    return Use::Enclosed;
  if (isa<CoroutineSuspendExpr>(parent)) return Use::Awaited;
  if (isa<CXXTypeidExpr, CXXRewrittenBinaryOperator>(parent)) return Use::Read;
  return isa<ParenExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr, MemberExpr, ArraySubscriptExpr,
             AbstractConditionalOperator, CXXDefaultArgExpr, CXXDefaultInitExpr, ChooseExpr, GenericSelectionExpr>(
             parent)
             ? Kind()
             : Use::Unknown;
}

/// `use.user` is null, or no expression.
Use inStatement(Use use) {
  use.kind = !use.user || isa<ReturnStmt>(use.user) ? Use::Returned
             : isa<AsmStmt>(use.user)               ? Use::Unknown
                                                    : Use::Unused;
  if (const auto* declaration = dyn_cast_or_null<DeclStmt>(use.user))
    for (const Decl* decl : declaration->decls())
      if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->getInit() == use.expr) {
        use.kind = Use::Bound;
        use.variable = variable;
      }
  return use;
}

}  // namespace

bool Use::canChange() const {
  if (kind == Unused || kind == Read) return false;
  const QualType type = expr->getType();
  return !(expr->isPRValue() && type->isPointerType() ? type->getPointeeType() : type).isConstQualified();
}

const Expr* Use::loadedPointer() const {
  const auto* load = kind == Read ? dyn_cast<CastExpr>(user) : nullptr;
  return load && load->getType()->isPointerType() ? load : nullptr;
}

Use useOf(const Expr& expr, const Outline& outline) {
  for (Use use{.expr = &expr};; use.expr = cast<Expr>(use.user)) {
    use.user = outline[use.expr].parent;
    const auto* access = dyn_cast_or_null<MemberExpr>(use.user);
    if (access && !use.member) use.member = dyn_cast<FieldDecl>(access->getMemberDecl());
    // In `object.method()` and `(object.*pointer)()`, the call lies beyond the callee.
    while (isa_and_nonnull<Expr>(use.user) && cast<Expr>(use.user)->hasPlaceholderType(BuiltinType::BoundMember))
      use.user = outline[use.user].parent;
    if (!isa_and_nonnull<Expr>(use.user)) return inStatement(use);

    if (const auto call = invocationOf(*use.user)) {
      if (isIdentity(call->named) && call->arguments.front() == use.expr) continue;
      use.call = *call;
      use.index = llvm::find(call->arguments, use.expr) - call->arguments.begin();
      use.kind = use.index < call->arguments.size() ? Use::Passed : Use::Read;  // Or else it is what is called.
      return use;
    }
    if (const Kind kind = inExpression(*cast<Expr>(use.user), *use.expr)) {
      use.kind = *kind;
      return use;
    }
  }
}

Use useBehind(const Expr& expr, const Outline& outline) {
  Use use = useOf(expr, outline);
  while (const Expr* pointer = use.loadedPointer()) use = useOf(*pointer, outline);
  return use;
}

}  // namespace corosize
