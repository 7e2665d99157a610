#include "worker/pointers/effects.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Analysis/Analyses/LifetimeSafety/LifetimeAnnotations.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "worker/frontend/limits.h"
#include "worker/frontend/variation.h"
#include "worker/pointers/c_library.h"
#include "worker/pointers/flow.h"
#include "worker/pointers/library.h"
#include "worker/pointers/library_types.h"

namespace corosize {

using namespace clang;

namespace {

bool holdsPointer(QualType type, llvm::SmallPtrSetImpl<const Type*>& seen) {
  if (type->isReferenceType()) return true;
  const Type* element = type->getBaseElementTypeUnsafe()->getUnqualifiedDesugaredType();
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (!record) return element->isAtomicType() || (element->isPointerType() && !element->isFunctionPointerType());
  if (!seen.insert(element).second) return false;
  if (!record->hasDefinition() || lifetimes::isGslPointerType(QualType(element, 0))) return true;
  const auto holds = [&](QualType part) { return holdsPointer(part, seen); };
  if (const auto elements = ownedElements(*record)) return llvm::any_of(*elements, holds) || ownsUnknownType(*record);
  return llvm::any_of(record->bases(), [&](const CXXBaseSpecifier& base) { return holds(base.getType()); }) ||
         llvm::any_of(record->fields(), [&](const FieldDecl* field) { return holds(field->getType()); });
}

/// The parameter that argument `index` is for, with the attributes of every declaration; null for the object.
const ParmVarDecl* parameterOf(const Invocation& call, unsigned index) {
  const unsigned number = index - call.hasObject;
  return call.named && number < call.named->getNumParams() ? call.named->getMostRecentDecl()->getParamDecl(number)
                                                           : nullptr;
}

/// `lifetimebound` and `lifetime_capture_by` say where a pointer goes. They do not say that it goes nowhere else.
void addAnnotations(const Invocation& call, Effects& effects) {
  if (!call.named || isStandard(*call.named)) return;
  const unsigned made = isa<CXXConstructorDecl>(call.named) ? Effects::direct(0) : Effects::Result;
  if (call.hasObject && made == Effects::Result && lifetimes::implicitObjectParamIsLifetimeBound(call.named))
    effects.add(made, Effects::direct(0));
  for (unsigned index = 0; index < call.arguments.size(); ++index) {
    const ParmVarDecl* parameter = parameterOf(call, index);
    if (!parameter) continue;
    const unsigned lent = parameter->getType()->isRecordType() ? Effects::deep(index) : Effects::direct(index);
    if (parameter->hasAttr<LifetimeBoundAttr>()) effects.add(made, lent);
    for (const auto* captured : parameter->specific_attrs<LifetimeCaptureByAttr>())
      for (const int by : captured->params()) effects.add(by < 0 ? Effects::Global : Effects::direct(by), lent);
  }
}

}  // namespace

bool EffectTable::mayBorrow(QualType type) {
  if (type.isNull()) return true;
  const auto [at, isNew] = borrowing_.try_emplace(type.getCanonicalType().getTypePtr());
  if (llvm::SmallPtrSet<const Type*, 8> seen; isNew) at->second = holdsPointer(type, seen);
  return at->second;
}

Effects EffectTable::worstCase(const Invocation& call) {
  Effects effects;
  const FunctionDecl* callee = call.callee;
  const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(callee);
  const bool pure = callee && (callee->hasAttr<PureAttr>() || callee->hasAttr<ConstAttr>());
  const unsigned made = constructor ? Effects::direct(0) : Effects::Result;
  const QualType type = constructor  ? constructor->getFunctionObjectParameterType()
                        : call.named ? call.named->getReturnType()
                                     : QualType();
  // Whatever an owner might hold, the callee has been given anyway.
  const bool isOwner = !pure && !type.isNull() && !type->isReferenceType() && lifetimes::isGslOwnerType(type) &&
                       !isStandard(*type->getAsCXXRecordDecl());
  for (unsigned index = 0; index < call.arguments.size(); ++index) {
    const ParmVarDecl* parameter = parameterOf(call, index);
    const Expr* argument = call.arguments[index];
    // The address of a by-value argument is of no use after the call.
    const bool isLent = !(parameter && parameter->hasAttr<NoEscapeAttr>()) &&
                        !(argument && argument->isPRValue() && argument->getType()->isRecordType());
    if (!pure && isLent) effects.add(Effects::Opaque, Effects::direct(index));
    if (!pure) effects.add(Effects::Opaque, Effects::deep(index));
    if (isOwner || (constructor && index == 0)) continue;
    if (isLent) effects.add(made, Effects::direct(index), Effects::MayPoint);
    effects.add(made, Effects::deep(index), Effects::MayPoint);
  }
  effects.add(made, Effects::Opaque, Effects::MayPoint);
  // A class that is built in place can hand out its own address, or that of memory which it owns.
  const CXXRecordDecl* result = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  const bool inRegisters = result && result->hasDefinition() && result->canPassInRegisters() &&
                           result->getASTContext().getTypeSize(type) <= 128;
  if (!pure && (type.isNull() || (result && !inRegisters))) effects.add(Effects::Opaque, Effects::Result);
  return effects;
}

Effects EffectTable::follow(const FunctionDecl& definition) {
  open_.push_back({definition.getCanonicalDecl()});
  for (bool grew = true; grew;) {
    const Effects found = PointerFlow(definition, *this).summary();
    Open& own = open_.back();
    grew = false;
    for (const Effects::Edge& edge : found.edges)
      if (!llvm::is_contained(own.soFar.edges, edge)) {
        own.soFar.edges.push_back(edge);
        grew = own.recursive;
      }
  }
  return open_.pop_back_val().soFar;
}

/// Whether another build can call another function here: it declares the callee, its class or an operand otherwise.
bool EffectTable::mayMeanAnother(const Invocation& call) {
  if (!variation_ || !call.callee) return false;
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  if (variation_->isRedeclared(*call.callee) ||
      (method && !isStandard(*method) &&
       variation_->differs(method->getASTContext().getCanonicalTagType(method->getParent()))))
    return true;
  return llvm::any_of(call.arguments, [&](const Expr* argument) {
    const Expr* operand = argument ? argument->IgnoreParenImpCasts() : nullptr;
    const auto* member = dyn_cast_or_null<MemberExpr>(operand);
    const auto* name = dyn_cast_or_null<DeclRefExpr>(operand);
    const ValueDecl* decl = member ? member->getMemberDecl() : name ? name->getDecl() : nullptr;
    return decl && decl->getType().getNonReferenceType()->isRecordType() &&
           (variation_->isRedeclared(*decl) || variation_->differs(decl->getType().getNonReferenceType()));
  });
}

Effects EffectTable::of(const Invocation& call) {
  if (mayMeanAnother(call)) return worstCase(call);
  const FunctionDecl* callee = call.callee ? call.callee->getCanonicalDecl() : nullptr;
  if (const auto known = known_.find(callee); known != known_.end()) return known->second;
  if (auto effects = callee ? cLibraryEffects(call, *this) : std::nullopt) return *effects;
  if (callee && appliesStandardManipulator(call)) return {{{Effects::Result, Effects::direct(0)}}};

  std::optional<Effects> effects = callee ? libraryEffects(call, *this) : std::nullopt;
  bool holdsForEveryCall = effects.has_value();
  // A coroutine keeps its arguments for as long as it runs, and a weak function can be replaced.
  if (const FunctionDecl* definition = nullptr; !effects && callee && !callee->isVariadic() &&
                                                callee->hasBody(definition) && !coroutineBodyOf(*definition) &&
                                                !definition->isWeak()) {
    if (!open_.empty() && open_.back().function == callee) {
      open_.back().recursive = true;
      return open_.back().soFar;
    }
    const std::size_t ownCalls = llvm::count_if(open_, [](const Open& open) { return !isStandard(*open.function); });
    holdsForEveryCall = open_.size() < kMaxCalls && ownCalls < kMaxOwnCalls + isStandard(*callee) &&
                        llvm::none_of(open_, [&](const Open& open) { return open.function == callee; });
    if (holdsForEveryCall) effects = follow(*definition);
  }
  if (!effects) effects = worstCase(call);
  addAnnotations(call, *effects);
  if (holdsForEveryCall) known_[callee] = *effects;
  return *effects;
}

}  // namespace corosize
