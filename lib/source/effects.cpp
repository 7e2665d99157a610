#include "source/effects.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

#include "source/flow.h"
#include "source/library.h"
#include "source/library_types.h"

namespace corosize {

using namespace clang;

namespace {

/// Calls below this depth count as unknown. It bounds the time spent in large libraries.
constexpr unsigned kMaxDepth = 8;

}  // namespace

bool EffectTable::mayBorrow(QualType type) {
  if (type.isNull() || type->isReferenceType()) return true;
  const Type* element = type->getBaseElementTypeUnsafe()->getUnqualifiedDesugaredType();
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (!record) return element->isAtomicType() || (element->isPointerType() && !element->isFunctionPointerType());
  if (const auto [at, isNew] = borrowing_.try_emplace(element, false); !isNew) return at->second;

  bool borrows = !record->hasDefinition();
  if (const auto elements = ownedElements(*record)) {
    borrows = llvm::any_of(*elements, [&](QualType part) { return mayBorrow(part); });
  } else if (!borrows) {
    borrows = llvm::any_of(record->bases(), [&](const CXXBaseSpecifier& base) { return mayBorrow(base.getType()); }) ||
              llvm::any_of(record->fields(), [&](const FieldDecl* field) { return mayBorrow(field->getType()); });
  }
  return borrowing_[element] = borrows;
}

Effects EffectTable::unknown(const Invocation& call) {
  Effects effects;
  const FunctionDecl* callee = call.callee;
  const bool constructs = isa_and_nonnull<CXXConstructorDecl>(callee);
  const bool pure = callee && (callee->hasAttr<PureAttr>() || callee->hasAttr<ConstAttr>());
  const unsigned made = constructs ? Effects::direct(0) : Effects::Result;
  for (unsigned index = 0; index < call.arguments.size(); ++index) {
    const unsigned parameter = index - call.hasObject;
    const bool noEscape =
        callee && parameter < callee->getNumParams() && callee->getParamDecl(parameter)->hasAttr<NoEscapeAttr>();
    const Expr* argument = call.arguments[index];
    // The address of a by-value argument is of no use after the call.
    const bool byValue = argument && argument->isPRValue() && argument->getType()->isRecordType();
    if (!pure && !noEscape && !byValue) effects.edges.push_back({Effects::Opaque, Effects::direct(index)});
    if (!pure) effects.edges.push_back({Effects::Opaque, Effects::deep(index)});
    if (argument && !byValue && !noEscape) effects.edges.push_back({made, Effects::direct(index), true});
    if (argument) effects.edges.push_back({made, Effects::deep(index), true});
  }
  effects.edges.push_back({made, Effects::Opaque, true});
  // A class that is built in place can hand out its own address.
  const CXXRecordDecl* result = call.named ? call.named->getReturnType()->getAsCXXRecordDecl() : nullptr;
  if (!call.named || (result && result->hasDefinition() && !result->isTriviallyCopyable() && !ownedElements(*result)))
    effects.edges.push_back({Effects::Opaque, Effects::Result});
  return effects;
}

const Effects& EffectTable::of(const Invocation& call) {
  const FunctionDecl* callee = call.callee ? call.callee->getCanonicalDecl() : nullptr;
  const bool cacheable = callee && !callee->isVariadic();
  if (const Effects* known = cacheable ? known_.lookup(callee) : nullptr) return *known;

  std::optional<Effects> effects = callee ? libraryEffects(call, *this) : std::nullopt;
  const FunctionDecl* definition = nullptr;
  // A coroutine keeps its arguments for as long as it runs, and a weak function can be replaced.
  if (!effects && cacheable && callee->hasBody(definition) && !coroutineBodyOf(*definition) && !definition->isWeak()) {
    if (depth_ >= kMaxDepth || !known_.try_emplace(callee, nullptr).second) return storage_.emplace_back(unknown(call));
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    effects = PointerFlow(*definition, *this).summary();
  }
  const Effects& stored = storage_.emplace_back(effects ? std::move(*effects) : unknown(call));
  if (cacheable) known_[callee] = &stored;
  return stored;
}

}  // namespace corosize
