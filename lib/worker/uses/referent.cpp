#include "worker/uses/referent.h"

#include "worker/pointers/library_types.h"

namespace corosize {

using namespace clang;

namespace {

constexpr unsigned kMaxDepth = 24;

const Expr* behindView(const Expr* view, unsigned depth);

/// Of a call on an object that owns its elements, that object.
const Expr* ownerIn(const Invocation& call) {
  const Expr* object = call.hasObject ? call.arguments.front() : nullptr;
  const CXXRecordDecl* record = object ? object->getType()->getAsCXXRecordDecl() : nullptr;
  // A smart pointer may have been moved on, and its object with it.
  return record && isStandard(*record) && ownedElements(*record) && !identifierOf(record).ends_with("_ptr") ? object
                                                                                                            : nullptr;
}

/// What an accessor returns, if it has a single `return`, at its end.
const Expr* resultOf(const Invocation& call) {
  const auto* body = dyn_cast_or_null<CompoundStmt>(call.callee ? call.callee->getBody() : nullptr);
  const auto* exit = dyn_cast_or_null<ReturnStmt>(body ? body->body_back() : nullptr);
  return exit && llvm::all_of(llvm::drop_end(body->body()), llvm::IsaPred<DeclStmt>) ? exit->getRetValue() : nullptr;
}

/// Only a thread's variable is the same outside the function that names it.
const Expr* ifThreadLocal(const Expr* referent) {
  const VarDecl* variable = variableIn(referent);
  return variable && variable->getTLSKind() != VarDecl::TLS_None ? referent : nullptr;
}

const Expr* designated(const Expr* expr, unsigned depth) {
  if (!expr || ++depth > kMaxDepth) return nullptr;
  expr = withoutWrappers(expr);
  if (isa<MaterializeTemporaryExpr>(expr)) return expr;
  if (const VarDecl* variable = variableIn(expr)) return variable->getType()->isReferenceType() ? nullptr : expr;
  if (const auto* cast = dyn_cast<CastExpr>(expr); cast && cast->isGLValue())
    return designated(cast->getSubExpr(), depth);
  if (const auto* member = dyn_cast<MemberExpr>(expr))
    return isa<FieldDecl>(member->getMemberDecl()) && !member->getMemberDecl()->getType()->isReferenceType()
               ? (member->isArrow() ? behindView : designated)(member->getBase(), depth)
               : nullptr;
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr)) return behindView(element->getBase(), depth);
  if (const auto* unary = dyn_cast<UnaryOperator>(expr); unary && unary->getOpcode() == UO_Deref)
    return behindView(unary->getSubExpr(), depth);
  const auto call = expr->isGLValue() ? invocationOf(*expr) : std::nullopt;
  if (!call) return nullptr;
  if (isIdentity(call->named)) return designated(call->arguments.front(), depth);
  return ownerIn(*call) ? designated(ownerIn(*call), depth) : ifThreadLocal(designated(resultOf(*call), depth));
}

const Expr* behindView(const Expr* view, unsigned depth) {
  if (!view || ++depth > kMaxDepth) return nullptr;
  view = withoutWrappers(view);
  if (const auto* held = dyn_cast<MaterializeTemporaryExpr>(view)) return behindView(held->getSubExpr(), depth);
  if (const auto* cast = dyn_cast<CastExpr>(view))
    return cast->getCastKind() == CK_ArrayToPointerDecay ? designated(cast->getSubExpr(), depth)
           : cast->getCastKind() == CK_LValueToRValue    ? nullptr
                                                         : behindView(cast->getSubExpr(), depth);
  if (const auto* unary = dyn_cast<UnaryOperator>(view); unary && unary->getOpcode() == UO_AddrOf)
    return designated(unary->getSubExpr(), depth);
  if (const auto* sum = dyn_cast<BinaryOperator>(view); sum && sum->isAdditiveOp())
    return behindView(sum->getLHS(), depth);
  const auto call = isView(view->getType()) && view->isPRValue() ? invocationOf(*view) : std::nullopt;
  if (!call) return nullptr;
  if (identifierOf(call->named) == "__errno_location") return view;
  if (ownerIn(*call)) return designated(ownerIn(*call), depth);
  const bool wraps = call->named && isStandard(*call->named) &&
                     (isa<CXXConstructExpr>(view) || listed(" ref cref addressof ", identifierOf(call->named)));
  if (!wraps) return ifThreadLocal(behindView(resultOf(*call), depth));
  const Expr* source =
      call->arguments.size() > (call->hasObject ? 1 : 0) ? call->arguments[call->hasObject ? 1 : 0] : nullptr;
  if (!source) return nullptr;
  if (isView(source->getType()) && isa<CXXConstructExpr>(view)) return behindView(source, depth);
  const CXXRecordDecl* record = source->getType()->getAsCXXRecordDecl();
  const bool isOwner = source->getType()->isArrayType() || (record && isStandard(*record));
  return isOwner || !identifierOf(view->getType()->getAsCXXRecordDecl()).contains("span") ? designated(source, depth)
                                                                                          : nullptr;
}

}  // namespace

bool isView(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return type->isObjectPointerType() ||
         (record && isStandard(*record) &&
          (listed(" basic_string_view span reference_wrapper ", identifierOf(record)) ||
           llvm::is_contained({"__normal_iterator", "__wrap_iter"}, identifierOf(record))));
}

const Expr* referentOf(const Expr& value, QualType type) {
  return type->isReferenceType() ? designated(&value, 0) : isView(type) ? behindView(&value, 0) : nullptr;
}

Assignment assignmentIn(const Stmt* stmt) {
  if (const auto* plain = dyn_cast_or_null<BinaryOperator>(stmt); plain && plain->getOpcode() == BO_Assign)
    return {plain->getLHS(), plain->getRHS()};
  const auto* overloaded = dyn_cast_or_null<CXXOperatorCallExpr>(stmt);
  return overloaded && overloaded->getOperator() == OO_Equal ? Assignment{overloaded->getArg(0), overloaded->getArg(1)}
                                                             : Assignment();
}

bool repoints(const Stmt& stmt, const VarDecl& holder) {
  return !holder.getType()->isReferenceType() && variableIn(assignmentIn(&stmt).left) == &holder;
}

const ValueDecl* rootVariable(const Expr* expr) {
  while (true) {
    expr = expr->IgnoreParenImpCasts();
    const auto call = invocationOf(*expr);
    if (const auto* member = dyn_cast<MemberExpr>(expr); member && !member->isArrow())
      expr = member->getBase();
    else if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr))
      expr = element->getBase();
    else if (call && call->hasObject && expr->isGLValue())
      expr = call->arguments.front();
    else
      return isa<DeclRefExpr>(expr) ? cast<DeclRefExpr>(expr)->getDecl() : nullptr;
  }
}

const ValueDecl* originOf(const Expr* expr) {
  const ValueDecl* origin = nullptr;
  forEachEvaluated(expr, [&](const Stmt& part) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&part); name && !origin && isa<VarDecl, BindingDecl>(name->getDecl()))
      origin = name->getDecl();
    if (const auto* member = dyn_cast<MemberExpr>(&part);
        member && !origin && isa<CXXThisExpr>(member->getBase()->IgnoreImpCasts()))
      origin = dyn_cast<FieldDecl>(member->getMemberDecl());
  });
  return origin;
}

const VarDecl* variableIn(const Stmt* stmt) {
  const auto* name = dyn_cast_or_null<DeclRefExpr>(stmt);
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

}  // namespace corosize
