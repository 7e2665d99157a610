#include "source/handover.h"

#include "source/library_types.h"

namespace corosize {

using namespace clang;

namespace {

/// Without references, pointers and array bounds.
QualType coreOf(QualType type) {
  while (true) {
    if (const ArrayType* array = type->getAsArrayTypeUnsafe(); array && !type.isConstQualified())
      type = array->getElementType();
    else if (type->isReferenceType() || type->isPointerType())
      type = type->getPointeeType();
    else
      return type;
  }
}

/// Whether a value of this type, or a part of it, can be built from a raw pointer and then own its target.
bool adopts(QualType type) {
  const CXXRecordDecl* record = coreOf(type)->getAsCXXRecordDecl();
  return record && isStandard(*record) &&
         (identifierOf(record) == "unique_ptr" || llvm::any_of(templateTypes(record), adopts));
}

bool mentionsPointer(QualType type) {
  const Type* value = type.getNonReferenceType()->getBaseElementTypeUnsafe();
  return value->isPointerType() || llvm::any_of(templateTypes(value->getAsCXXRecordDecl()), mentionsPointer);
}

/// Whether an argument of this type lets the callee move memory into an owner or out of it. No pointer into a string
/// survives that, so strings do not count.
bool exposesOwner(QualType type) {
  const QualType core = coreOf(type);
  const CXXRecordDecl* record = core->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  if (!isStandard(*record)) return !core.isConstQualified() && core.isDestructedType();
  Types parts = templateTypes(record);
  if (!ownedElements(*record)) {
    if (identifierOf(record) == "__normal_iterator") parts.truncate(1);  // The second names its container.
    return llvm::any_of(parts, exposesOwner);
  }
  const auto refers = [](QualType part) { return part->isReferenceType() && exposesOwner(part); };
  return llvm::any_of(parts, refers) ||
         (!core.isConstQualified() && core.isDestructedType() && !identifierOf(record).starts_with("basic_"));
}

void link(llvm::ArrayRef<unsigned> olds, llvm::ArrayRef<unsigned> news, Effects& effects) {
  for (const unsigned from : olds)
    for (const unsigned to : news) effects.edges.push_back({from, to});
}

/// The owners that argument `index` exposes: itself if it is one, and otherwise what it leads to.
llvm::SmallVector<unsigned, 2> ownersIn(const Invocation& call, unsigned index) {
  const QualType type = parameterType(call, index);
  if (!exposesOwner(type)) return {};
  if (!coreOf(type).isDestructedType()) return {Effects::deep(index)};
  return {Effects::direct(index), Effects::deep(index)};
}

}  // namespace

bool exchanges(const FunctionDecl& callee, const CXXRecordDecl* owner) {
  return listed(" swap splice merge reset ", identifierOf(&callee)) || identifierOf(owner) == "unique_ptr";
}

void addHandovers(const Invocation& call, const CXXRecordDecl* owner, Effects& effects) {
  const FunctionDecl& callee = *call.callee;
  const bool swaps = exchanges(callee, owner);
  const bool mayAdopt = llvm::any_of(instantiatedWith(callee, owner), adopts);
  const bool ofContainer = owner && ownedElements(*owner) && !swaps;
  const bool returnsOwner = callee.getReturnType().isDestructedType();
  for (unsigned from = 0; from < call.arguments.size(); ++from) {
    const QualType type = parameterType(call, from);
    const QualType pointee = type->getPointeeType();
    const bool gives = !pointee.isNull() && (swaps || (type->isRValueReferenceType() && pointee.isDestructedType()));
    if (gives && callee.getReturnType()->isRecordType()) link(Effects::direct(from), Effects::Result, effects);
    if (mayAdopt && mentionsPointer(pointee.isNull() ? type : pointee)) {
      if (returnsOwner) link(Effects::deep(from), Effects::Result, effects);
      if (from != 0) link(Effects::deep(from), Effects::direct(0), effects);
    }

    // An algorithm may move between any owners that it can change. A container copies from a plain reference.
    const bool kept = ofContainer && (type->isLValueReferenceType() || (call.hasObject && from == 0));
    const auto owners = kept ? llvm::SmallVector<unsigned, 2>() : ownersIn(call, from);
    if (returnsOwner) link(owners, Effects::Result, effects);
    for (unsigned to = 0; to < call.arguments.size(); ++to) {
      const QualType written = parameterType(call, to)->getPointeeType();
      if (to == from) continue;
      if (gives && !written.isNull() && !written.isConstQualified())
        link(Effects::direct(from), Effects::direct(to), effects);
      link(owners, ownersIn(call, to), effects);
    }
  }
}

}  // namespace corosize
