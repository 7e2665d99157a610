#include "worker/pointers/library.h"

#include <clang/AST/ASTContext.h>

#include "worker/pointers/library_types.h"

namespace corosize {

using namespace clang;

namespace {

/// They read and write characters and numbers. So do the operators of streams.
constexpr llvm::StringLiteral kTextFunctions =
    " getline __ostream_insert __istream_extract __put_character_sequence stoi stol stoll stoul stoull stof stod stold"
    " to_string to_wstring to_chars from_chars _Hash_bytes ";
constexpr llvm::StringLiteral kFormatters = " format format_to format_to_n formatted_size print println ";

/// Members of containers that touch no element, when they take at most an index.
constexpr llvm::StringLiteral kAccessors =
    " get release size empty length capacity begin end cbegin cend rbegin rend data c_str front back top ";

bool isStreamOperator(const FunctionDecl& callee) {
  return llvm::is_contained({OO_LessLess, OO_GreaterGreater}, callee.getOverloadedOperator());
}

bool isAccessor(const CXXMethodDecl& method) {
  const OverloadedOperatorKind op = method.getOverloadedOperator();
  if (op == OO_Subscript || identifierOf(&method) == "at") return !identifierOf(method.getParent()).ends_with("map");
  return method.getNumParams() == 0 && (listed(kAccessors, identifierOf(&method)) || op == OO_Star || op == OO_Arrow ||
                                        isa<CXXConversionDecl>(method));
}

/// Whether the member works only on data, so that no code of the program's can see an address.
bool runsNoOtherCode(const CXXMethodDecl& method) {
  const QualType owner = method.getASTContext().getCanonicalTagType(method.getParent());
  if (isa<CXXDestructorDecl>(method) && destructorOnlyFrees(owner)) return true;
  if (isAccessor(method)) return true;
  const Types stored = templateTypes(method.getParent());
  return isInertElement(owner) && identifierOf(&method) != "pword" &&
         llvm::all_of(method.parameters(), [&](const ParmVarDecl* parameter) {
           const QualType type = parameter->getType().getNonReferenceType();
           if (type->isVoidPointerType() && isStream(method.getParent())) return false;  // The address is written.
           return isInertArgument(type) ||
                  llvm::any_of(stored, [&](QualType part) { return ASTContext::hasSameUnqualifiedType(part, type); });
         });
}

/// Whether a value of this type, or a part of it, can be built from a raw pointer and then own its target.
bool adopts(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record && isStandard(*record) &&
         (identifierOf(record) == "unique_ptr" || llvm::any_of(templateTypes(record), adopts));
}

// The object may keep any argument, and the result leads only into the object.
Effects memberEffects(const CXXMethodDecl& method, EffectTable& table) {
  Effects effects;
  const QualType owner = method.getASTContext().getCanonicalTagType(method.getParent());
  const unsigned self = Effects::direct(0);
  const bool keeps = !method.isConst() && table.mayBorrow(owner);
  const bool exchanges = listed(" swap splice splice_after merge ", identifierOf(&method));
  for (const auto [number, parameter] : llvm::enumerate(method.parameters())) {
    const unsigned index = number + 1;
    const QualType type = parameter->getType();
    // Only a member template can turn the object behind a reference into a view of it.
    const bool isCopied =
        type->isRecordType() ||
        (type->isReferenceType() && (!method.getPrimaryTemplate() || type.getNonReferenceType()->isScalarType()));
    if (keeps && !isCopied) effects.add(self, Effects::direct(index));
    if (keeps) effects.add(self, Effects::deep(index));

    const bool isOwner = type->isReferenceType() && type.getNonReferenceType().isDestructedType();
    if ((isOwner && (exchanges || type->isRValueReferenceType())) || adopts(owner))
      effects.add(Effects::direct(index), self, Effects::HandsOver);
    if (adopts(owner)) effects.add(Effects::deep(index), self, Effects::HandsOver);
    if (isOwner && exchanges) {
      effects.add(self, Effects::direct(index), Effects::HandsOver);
      effects.add(Effects::direct(index), Effects::deep(0));
    }
  }
  if (table.mayBorrow(method.getReturnType())) {
    effects.add(Effects::Result, self);
    // A reference or iterator leads to the elements, and from there to what they point to, unless they lie elsewhere.
    if (adopts(owner) || method.getReturnType().isDestructedType()) effects.add(Effects::Result, Effects::deep(0));
  }
  if (method.getReturnType().isDestructedType() &&
      (method.getRefQualifier() == RQ_RValue || identifierOf(&method) == "extract"))
    effects.add(self, Effects::Result, Effects::HandsOver);

  if (!runsNoOtherCode(method)) {
    for (unsigned index = 0; index <= method.getNumParams(); ++index) effects.addArgument(Effects::Opaque, index);
    effects.add(self, Effects::Opaque, Effects::MayPoint);
  }
  return effects;
}

bool handlesOnlyText(const FunctionDecl& callee) {
  const bool formats = listed(kFormatters, identifierOf(&callee));
  const bool streams = isStreamOperator(callee) && callee.getNumParams() == 2 &&
                       isStream(callee.getParamDecl(0)->getType().getNonReferenceType()->getAsCXXRecordDecl());
  // For a type of its own, even a plain one, the program has written the operator or the formatter.
  return (formats || streams || listed(kTextFunctions, identifierOf(&callee))) &&
         llvm::all_of(callee.parameters(), [](const ParmVarDecl* parameter) {
           return isInertArgument(parameter->getType().getNonReferenceType()) && !namesOwnType(parameter->getType());
         });
}

}  // namespace

std::optional<Effects> libraryEffects(const Invocation& call, EffectTable& table) {
  const FunctionDecl& callee = *call.callee;
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  Effects effects;
  if (isIdentity(&callee)) {
    effects.add(Effects::Result, Effects::direct(0));
  } else if (callee.isReplaceableGlobalAllocationFunction()) {
    effects.add(Effects::Result, Effects::Fresh);
  } else if (method && callee.isTrivial()) {
    if (callee.getNumParams() == 1 && table.mayBorrow(method->getFunctionObjectParameterType()))
      effects.add(Effects::direct(0), Effects::deep(1));
    if (!isa<CXXConstructorDecl>(callee)) effects.add(Effects::Result, Effects::direct(0));
  } else if (method && method->isImplicitObjectMemberFunction() && hasEntries(*method->getParent())) {
    effects = memberEffects(*method, table);
  } else if (!method && isFromLibrary(callee) && handlesOnlyText(callee)) {
    if (table.mayBorrow(callee.getReturnType())) effects.addArgument(Effects::Result, 0);
  } else {
    return std::nullopt;
  }
  return effects;
}

bool runsOnlyLibraryCode(const Invocation& call) {
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  if (!method) return isFromLibrary(*call.callee) && handlesOnlyText(*call.callee);
  return method->isImplicitObjectMemberFunction() && hasEntries(*method->getParent()) &&
         (runsNoOtherCode(*method) || appliesStandardManipulator(call));
}

bool appliesStandardManipulator(const Invocation& call) {
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  if (!method || !isStreamOperator(*method) || !isStream(method->getParent()) || call.arguments.size() != 2)
    return false;
  const auto* name = dyn_cast<DeclRefExpr>(call.arguments[1]->IgnoreParenImpCasts());
  return name && isa<FunctionDecl>(name->getDecl()) && isFromLibrary(*name->getDecl());
}

}  // namespace corosize
