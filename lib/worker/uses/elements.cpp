#include "worker/uses/elements.h"

#include "worker/pointers/library_types.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

constexpr unsigned kMaxSteps = 200;

// The members that the standard requires of containers, which other libraries follow.
constexpr llvm::StringLiteral kAdding =
    " push push_back push_front emplace emplace_back emplace_front emplace_hint try_emplace insert insert_or_assign "
    "insert_range append append_range reserve rehash shrink_to_fit merge ";
constexpr llvm::StringLiteral kRemoving =
    " erase erase_if clear pop pop_back pop_front remove remove_if resize assign swap extract exchange reset ";

bool hasMember(const CXXRecordDecl& record, DeclarationName name) {
  return record.hasDefinition() && record.hasMemberName(name);
}

bool hasMember(const CXXRecordDecl& record, const char* name) {
  return hasMember(record, &record.getASTContext().Idents.get(name));
}

bool hasOperator(const CXXRecordDecl& record, OverloadedOperatorKind kind) {
  return hasMember(record, record.getASTContext().DeclarationNames.getCXXOperatorName(kind));
}

/// A smart pointer or an optional, which is a container of one.
bool isBox(const Expr& object) {
  const QualType type = object.IgnoreImpCasts()->getType();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && hasOperator(*record, OO_Arrow) && !isCursor(type) &&
         (type.isDestructedType() || isStandard(*record));
}

struct Traced {
  Place place;
  llvm::SmallVector<Hold, 2> holds;
  bool isLocal = false;
};

/// An iterator gives a reference, and a reference what lies behind it.
Traced atLeast(Hold::Kind kind, Traced traced) {
  for (Hold& hold : traced.holds) hold.kind = std::max(hold.kind, kind);
  return traced;
}

class Tracer {
 public:
  explicit Tracer(Callees& callees) : callees_(callees) {}

  /// What an lvalue names.
  Traced object(const Expr* expr) {
    if (!expr || ++steps_ > kMaxSteps) return {};
    expr = withoutWrappers(expr);
    if (isa<MaterializeTemporaryExpr>(expr)) return {.isLocal = true};
    if (const auto* cast = dyn_cast<CastExpr>(expr)) return object(cast->getSubExpr());
    if (const auto* member = dyn_cast<MemberExpr>(expr)) return memberOf(*member);
    if (const VarDecl* variable = namedBy(*expr)) {
      if (!variable->hasLocalStorage()) return {{variable->getCanonicalDecl()}};
      if (!variable->getType()->isReferenceType()) return {.isLocal = true};
      return isa<ParmVarDecl>(variable) ? Traced{{variable}} : object(variable->getInit());
    }
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr)) return pointee(element->getBase());
    if (const auto* unary = dyn_cast<UnaryOperator>(expr); unary && unary->getOpcode() == UO_Deref)
      return pointee(unary->getSubExpr());
    const auto call = expr->isGLValue() ? invocationOf(*expr) : std::nullopt;
    return call ? atLeast(Hold::Reference, resultOf(*call, *expr)) : Traced();
  }

  /// What a cursor leads to.
  Traced behind(const Expr* cursor) {
    if (!cursor || ++steps_ > kMaxSteps) return {};
    cursor = withoutWrappers(cursor);
    if (const auto* held = dyn_cast<MaterializeTemporaryExpr>(cursor)) return behind(held->getSubExpr());
    if (const auto* cast = dyn_cast<CastExpr>(cursor))
      return cast->getCastKind() == CK_ArrayToPointerDecay ? object(cast->getSubExpr()) : behind(cast->getSubExpr());
    if (const VarDecl* variable = namedBy(*cursor))
      return variable->isLocalVarDecl() && !variable->getType()->isLValueReferenceType() ? behind(variable->getInit())
                                                                                         : Traced();
    if (const auto* unary = dyn_cast<UnaryOperator>(cursor); unary && unary->getOpcode() != UO_Deref)
      return unary->getOpcode() == UO_AddrOf ? object(unary->getSubExpr()) : behind(unary->getSubExpr());
    if (const auto* sum = dyn_cast<BinaryOperator>(cursor); sum && sum->isAdditiveOp()) return behind(sum->getLHS());
    if (const auto* choice = dyn_cast<ConditionalOperator>(cursor)) {
      const Traced first = behind(choice->getTrueExpr());
      return first.holds.empty() ? behind(choice->getFalseExpr()) : first;
    }
    // `map.insert(value).first`
    if (const auto* member = dyn_cast<MemberExpr>(cursor))
      return isStandard(*member->getMemberDecl()) && !member->isArrow() ? behind(member->getBase()) : Traced();
    const auto call = cursor->isPRValue() && isCursor(cursor->getType()) ? invocationOf(*cursor) : std::nullopt;
    return call ? resultOf(*call, *cursor) : Traced();
  }

 private:
  static const VarDecl* namedBy(const Expr& expr) {
    const auto* name = dyn_cast<DeclRefExpr>(&expr);
    const auto* binding = dyn_cast_or_null<BindingDecl>(name ? name->getDecl() : nullptr);
    return binding ? dyn_cast<VarDecl>(binding->getDecomposedDecl()) : variableIn(&expr);
  }

  Traced pointee(const Expr* cursor) { return atLeast(Hold::Reference, behind(cursor)); }

  Traced memberOf(const MemberExpr& access) {
    const ValueDecl* member = access.getMemberDecl();
    const Place own{cast<ValueDecl>(member->getCanonicalDecl())};
    if (!isa<FieldDecl>(member) || member->getType()->isReferenceType()) return {own};
    Traced whole = access.isArrow() ? pointee(access.getBase()) : object(access.getBase());
    if (!whole.isLocal && !isStandard(*member)) whole.place = own;
    return whole;
  }

  Traced elementOf(const Expr& container, const Expr& source) {
    Traced traced = atLeast(Hold::Owned, object(&container));
    traced.isLocal = traced.isLocal && !isBox(container);  // Others may have that object too.
    if (!traced.place.root) return traced;
    const bool isIterator = source.isPRValue() && source.getType()->isRecordType();
    traced.holds.push_back({traced.place, storageOf(container.getType(), callees_),
                            isIterator ? Hold::Iterator : Hold::Reference, &source});
    ++traced.place.depth;
    return traced;
  }

  Traced resultOf(const Invocation& call, const Expr& result) {
    const Expr* self = call.hasObject ? call.arguments.front() : nullptr;
    const bool isStandards = call.named && isStandard(*call.named);
    for (const Expr* argument : llvm::ArrayRef(call.arguments).take_front(isStandards ? 2 : self != nullptr)) {
      if (!argument) continue;
      const QualType type = argument->getType();
      if (isIdentity(call.named)) return object(argument);
      if (storageOf(type, callees_) != Storage::None)
        return result.isGLValue() && result.getType()->getAsCXXRecordDecl() == type->getAsCXXRecordDecl()
                   ? object(argument)
                   : elementOf(*argument, result);
      if (argument == self && isBox(*argument)) return elementOf(*argument, result);
      if (isCursor(type) && (isStandards || !type->isPointerType()))
        return result.getType()->isPointerType() ? pointee(argument) : behind(argument);
      // `*optional`, `std::get<1>(pair)`
      if (isStandards && type->isRecordType() && !type->getAsCXXRecordDecl()->isEmpty()) return object(argument);
    }
    const FunctionDecl* definition = isStandards ? nullptr : plainBodyOf(call.callee);
    if (!definition) return {};
    for (const Stmt* stmt : callees_.outlineOf(*definition).order())
      if (const auto* exit = dyn_cast<ReturnStmt>(stmt))
        if (Traced traced = result.isGLValue() ? object(exit->getRetValue()) : behind(exit->getRetValue());
            traced.place.root || !traced.holds.empty())
          return self && !self->getType()->isPointerType() && object(self).isLocal ? Traced{.isLocal = true} : traced;
    return {};
  }

  Callees& callees_;
  unsigned steps_ = 0;
};

bool adds(const Invocation& call) {
  const OverloadedOperatorKind kind = call.named->getOverloadedOperator();
  const auto* method = dyn_cast<CXXMethodDecl>(call.named);
  return method && (listed(kAdding, identifierOf(method)) || kind == OO_PlusEqual ||
                    (kind == OO_Subscript && hasMember(*method->getParent(), "mapped_type")));
}

}  // namespace

Storage storageOf(QualType type, Callees& callees) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return Storage::None;
  if (isStandard(*record)) {
    const llvm::StringRef name = identifierOf(record);
    if (listed(" vector basic_string flat_map flat_set priority_queue ", name)) return Storage::Flat;
    if (listed(" deque queue stack ", name) || name.starts_with("unordered_")) return Storage::Indexed;
  } else if (hasMember(*record, "begin") && isListed(callees.library.flatContainers, Naming::bare(*record))) {
    return Storage::Flat;
  }
  return hasMember(*record, "begin") && hasMember(*record, "erase") ? Storage::Nodes : Storage::None;
}

std::optional<Change> changeBy(const Expr& expr, const FunctionDecl& function, Callees& callees) {
  const auto call = isa<CallExpr>(expr) ? invocationOf(expr) : std::nullopt;
  if (!call || !call->named || call->arguments.empty()) return std::nullopt;
  const llvm::StringRef name = identifierOf(call->named);
  const bool removes = (call->hasObject || isStandard(*call->named)) &&
                       (listed(kRemoving, name) || call->named->getOverloadedOperator() == OO_Equal ||
                        (isIdentity(call->named) && name == "move"));
  if (!removes && !adds(*call)) return std::nullopt;
  // Either side of a swap loses its elements.
  for (const Expr* container : llvm::ArrayRef(call->arguments).take_front(name == "swap" ? 2 : 1)) {
    if (container->getType().isConstQualified() ||
        (storageOf(container->getType(), callees) == Storage::None && !isBox(*container)))
      continue;
    Change change{placeOf(*container, callees), container->IgnoreImpCasts()->getType(), &function, &expr, removes};
    if (!change.container.root || isa<ParmVarDecl>(change.container.root)) continue;
    if (name == "erase" && call->arguments.size() == 2)
      for (const Hold& hold : holdsOf(*call->arguments[1], call->arguments[1]->getType(), callees))
        change.removesOwn = adds(*invocationOf(*hold.source));
    return change;
  }
  return std::nullopt;
}

bool isCursor(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record) return type->isObjectPointerType();
  if (isStandard(*record) && identifierOf(record) == "pair") return isCursor(templateTypes(record).front());
  return (isStandard(*record) && isView(type)) || (hasOperator(*record, OO_PlusPlus) && hasOperator(*record, OO_Star));
}

llvm::SmallVector<Hold, 2> holdsOf(const Expr& value, QualType type, Callees& callees) {
  Tracer tracer(callees);
  return (type->isReferenceType() ? tracer.object(&value) : isCursor(type) ? tracer.behind(&value) : Traced()).holds;
}

Place placeOf(const Expr& object, Callees& callees) { return Tracer(callees).object(&object).place; }

}  // namespace corosize
