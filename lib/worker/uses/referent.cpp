#include "worker/uses/referent.h"

#include <clang/AST/ASTLambda.h>

#include "worker/pointers/library_types.h"

namespace corosize {

using namespace clang;

namespace {

constexpr unsigned kMaxSteps = 200;

const CXXRecordDecl* standardClassOf(const Expr* expr) {
  const CXXRecordDecl* record = expr ? expr->getType()->getAsCXXRecordDecl() : nullptr;
  return record && isStandard(*record) ? record : nullptr;
}

/// Of a call on an object that owns its elements, that object.
const Expr* ownerIn(const Invocation& call) {
  const Expr* object = call.hasObject ? call.arguments.front() : nullptr;
  const CXXRecordDecl* record = standardClassOf(object);
  return record && ownedElements(*record) && !identifierOf(record).ends_with("_ptr") ? object : nullptr;
}

/// What an accessor returns, if it has a single `return`, at its end.
const Expr* resultOf(const Invocation& call) {
  const auto* body = dyn_cast_or_null<CompoundStmt>(call.callee ? call.callee->getBody() : nullptr);
  const auto* exit = dyn_cast_or_null<ReturnStmt>(body ? body->body_back() : nullptr);
  return exit && llvm::all_of(llvm::drop_end(body->body()), llvm::IsaPred<DeclStmt>) ? exit->getRetValue() : nullptr;
}

/// Whether nothing else owns what this new smart pointer points to.
bool isFresh(const Expr* pointer) {
  if (identifierOf(standardClassOf(pointer)) == "unique_ptr") return true;
  const auto call = pointer ? invocationOf(*withoutWrappers(pointer)) : std::nullopt;
  return call && call->named && isStandard(*call->named) &&
         (identifierOf(call->named) == "make_shared" ||
          (call->arguments.size() == 2 && isa<CXXNewExpr>(call->arguments[1])));
}

class Tracer {
 public:
  Tracer(const FunctionDecl& function, Callees& callees, unsigned& steps)
      : function_(function), callees_(callees), steps_(steps) {}

  Referent of(const Expr* value, QualType type) {
    return type->isReferenceType() ? designated(value) : isView(type) ? behindView(value) : Referent();
  }

 private:
  const Outline& outline() { return callees_.outlineOf(function_); }

  Referent designated(const Expr* expr) {
    if (!expr || ++steps_ > kMaxSteps) return {};
    expr = withoutWrappers(expr);
    if (isa<MaterializeTemporaryExpr>(expr)) return {expr};
    if (const VarDecl* variable = variableIn(expr))
      return variable->getType()->isReferenceType() ? behind(*expr, *variable) : Referent{expr};
    if (const auto* cast = dyn_cast<CastExpr>(expr); cast && cast->isGLValue()) return designated(cast->getSubExpr());
    if (const auto* member = dyn_cast<MemberExpr>(expr)) {
      if (!isa<FieldDecl>(member->getMemberDecl()) || member->getMemberDecl()->getType()->isReferenceType()) return {};
      return member->isArrow() ? behindView(member->getBase()) : designated(member->getBase());
    }
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr)) return behindView(element->getBase());
    if (const auto* unary = dyn_cast<UnaryOperator>(expr); unary && unary->getOpcode() == UO_Deref)
      return behindView(unary->getSubExpr());
    if (const auto* choice = dyn_cast<ConditionalOperator>(expr))
      return either(designated(choice->getTrueExpr()), designated(choice->getFalseExpr()));
    const auto call = expr->isGLValue() ? invocationOf(*expr) : std::nullopt;
    if (!call) return {};
    return isIdentity(call->named) ? designated(call->arguments.front()) : throughCall(*call);
  }

  Referent behindView(const Expr* view) {
    if (!view || ++steps_ > kMaxSteps) return {};
    view = withoutWrappers(view);
    if (isa<CXXThisExpr>(view)) return isLambdaCallOperator(&function_) ? Referent() : Referent{view, true};
    if (const VarDecl* variable = variableIn(view))
      return variable->getType()->isReferenceType() ? Referent() : behind(*view, *variable);
    if (const auto* held = dyn_cast<MaterializeTemporaryExpr>(view)) return behindView(held->getSubExpr());
    if (const auto* cast = dyn_cast<CastExpr>(view))
      return cast->getCastKind() == CK_ArrayToPointerDecay ? designated(cast->getSubExpr())
                                                           : behindView(cast->getSubExpr());
    if (const auto* unary = dyn_cast<UnaryOperator>(view); unary && unary->getOpcode() == UO_AddrOf)
      return designated(unary->getSubExpr());
    if (const auto* sum = dyn_cast<BinaryOperator>(view); sum && sum->isAdditiveOp()) return behindView(sum->getLHS());
    if (const auto* choice = dyn_cast<ConditionalOperator>(view))
      return either(behindView(choice->getTrueExpr()), behindView(choice->getFalseExpr()));
    if (const auto* list = dyn_cast<CXXStdInitializerListExpr>(view)) return designated(list->getSubExpr());
    if (const RecordDecl* record = view->getType()->getAsRecordDecl();
        record && isa<InitListExpr, CXXParenListInitExpr, LambdaExpr>(view)) {
      Referent found;
      for (const auto [field, value] : llvm::zip(record->fields(), evaluatedChildren(*view)))
        found = either(found, of(dyn_cast<Expr>(value), field->getType()));
      return found;
    }
    const auto call = isView(view->getType()) ? invocationOf(*view) : std::nullopt;
    if (!call) return {};
    if (identifierOf(call->named) == "__errno_location") return {view};
    const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(call->named);
    if (constructor && constructor->isCopyOrMoveConstructor()) return behindView(call->arguments[1]);
    if (isIdentity(call->named) && view->isGLValue()) return behindView(call->arguments.front());
    if (view->isGLValue()) return {};
    const bool wraps = call->named && isStandard(*call->named) &&
                       (constructor || listed(" ref cref addressof ", identifierOf(call->named)));
    if (!wraps) return throughCall(*call);
    const Expr* source = call->arguments.size() > call->hasObject ? call->arguments[call->hasObject] : nullptr;
    if (!source) return {};
    if (isView(source->getType()) && constructor) return behindView(source);
    const bool isOwner = source->getType()->isArrayType() || standardClassOf(source);
    return isOwner || identifierOf(standardClassOf(view)) != "span" ? designated(source) : Referent();
  }

  static Referent either(Referent one, Referent other) {
    return !one.expr || (one.isBorrowed && other.expr) ? other : one;
  }

  /// What a reference or a view has been given, if it keeps that.
  Referent behind(const Expr& name, const VarDecl& holder) {
    const auto isRepointed = [&](const DeclRefExpr* use) { return repoints(*outline()[use].parent, holder); };
    if (holder.getDeclContext() != &function_ || holder.isInitCapture() || !holder.hasLocalStorage() ||
        llvm::any_of(outline().usesOf(&holder),
                     [&](const DeclRefExpr* use) { return outline()[use].parent && isRepointed(use); }))
      return {};
    return isa<ParmVarDecl>(holder) ? Referent{&name, true} : of(holder.getInit(), holder.getType());
  }

  /// The smart pointer itself, if its object ends with it.
  Referent soleOwner(const Expr& pointer) {
    const Referent owner =
        designated(pointer.IgnoreParenImpCasts()->isPRValue() ? &pointer : pointer.IgnoreParenImpCasts());
    if (const auto* temporary = dyn_cast_or_null<MaterializeTemporaryExpr>(owner.expr))
      return isFresh(temporary->getSubExpr()) ? owner : Referent();
    const VarDecl* variable = variableIn(owner.expr);
    if (!variable || variable->getDeclContext() != &function_ ||
        !listed(" unique_ptr shared_ptr ", identifierOf(standardClassOf(owner.expr))) ||
        !(isFresh(owner.expr) || (!isa<ParmVarDecl>(variable) && isFresh(variable->getInit()))))
      return {};
    const auto onlyLooks = [&](const DeclRefExpr* name) {
      const Use use = useOf(*name, outline());
      return use.isObject() && !use.canChange();
    };
    return llvm::all_of(outline().usesOf(variable), onlyLooks) ? owner : Referent();
  }

  Referent throughCall(const Invocation& call) {
    const Expr* object = call.hasObject ? call.arguments.front() : nullptr;
    if (ownerIn(call)) return designated(object);
    if (const CXXRecordDecl* record = standardClassOf(object)) {
      if (isView(object->getType())) return behindView(object);
      return identifierOf(record).contains("_ptr") ? soleOwner(*object) : Referent();
    }
    const FunctionDecl* definition = plainBodyOf(call.callee);
    if (!definition) return {};
    Tracer callee(*definition, callees_, steps_);
    Referent found = callee.of(resultOf(call), definition->getReturnType());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer* initializer : constructor->inits())
        if (const FieldDecl* field = initializer->getMember(); field && !found.expr)
          found = callee.of(initializer->getInit(), field->getType());
    const VarDecl* variable = variableIn(found.expr);
    // Only a thread's variable is the same outside the function that names it.
    if (!found.isBorrowed) return variable && variable->getTLSKind() != VarDecl::TLS_None ? found : Referent();
    if (!variable) return object && object->getType()->isPointerType() ? behindView(object) : designated(object);
    const unsigned index = cast<ParmVarDecl>(variable)->getFunctionScopeIndex() + call.hasObject;
    return index < call.arguments.size() ? of(call.arguments[index], variable->getType()) : Referent();
  }

  const FunctionDecl& function_;
  Callees& callees_;
  unsigned& steps_;
};

}  // namespace

bool isView(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return type->isObjectPointerType();
  if (isStandard(*record))
    return listed(" basic_string_view span reference_wrapper initializer_list __normal_iterator __wrap_iter ",
                  identifierOf(record));
  return record->hasTrivialDestructor() && llvm::any_of(record->fields(), [](const FieldDecl* field) {
           return field->getType()->isReferenceType() || isView(field->getType());
         });
}

Referent referentOf(const Expr& value, QualType type, const FunctionDecl& function, Callees& callees) {
  unsigned steps = 0;
  return Tracer(function, callees, steps).of(&value, type);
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
