#include "worker/tasks/tasks.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>

#include "worker/pointers/library_types.h"
#include "worker/tasks/promise.h"

namespace corosize {

using namespace clang;

namespace {

bool hasPromiseType(const CXXRecordDecl* record) {
  return record && record->hasDefinition() &&
         record->getDefinition()->hasMemberName(&record->getASTContext().Idents.get("promise_type"));
}

bool isTypedHandle(QualType type) {
  const auto* handle = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return handle && handle->isInStdNamespace() && identifierOf(handle) == "coroutine_handle" &&
         !handle->getTemplateArgs()[0].getAsType()->isVoidType();
}

const ClassTemplateDecl* coroutineTraits(const ASTContext& ast) {
  const auto* space = ast.getTranslationUnitDecl()->lookup(&ast.Idents.get("std")).find_first<NamespaceDecl>();
  return space ? space->lookup(&ast.Idents.get("coroutine_traits")).find_first<ClassTemplateDecl>() : nullptr;
}

/// Whether `holds` is true of the type, or of what pointers, references and the standard library's templates lead to.
bool anyBehind(QualType type, llvm::function_ref<bool(QualType)> holds) {
  type = QualType(type.getNonReferenceType()->getPointeeOrArrayElementType(), 0);
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return holds(type) || (record && isStandard(*record) && !isTypedHandle(type) &&
                         llvm::any_of(templateTypes(record), [&](QualType inner) { return anyBehind(inner, holds); }));
}

}  // namespace

const Decl* familyOf(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record))
    return instance->getSpecializedTemplate()->getCanonicalDecl();
  if (record) return record->getCanonicalDecl();
  const auto* dependent = type.getCanonicalType()->getAs<TemplateSpecializationType>();
  const TemplateDecl* declared = dependent ? dependent->getTemplateName().getAsTemplateDecl() : nullptr;
  return declared ? declared->getCanonicalDecl() : nullptr;
}

TaskTypes::TaskTypes(const ASTContext& ast, const Definitions& definitions) {
  for (const FunctionDecl* coroutine : definitions.coroutines) {
    families_.insert(familyOf(coroutine->getReturnType()));
    if (destroysItself(*coroutine)) selfEnding_.insert(familyOf(coroutine->getReturnType()));
  }
  selfEnding_.erase(nullptr);
  if (const ClassTemplateDecl* traits = coroutineTraits(ast)) {
    llvm::SmallVector<ClassTemplatePartialSpecializationDecl*> partial;
    traits->getPartialSpecializations(partial);
    llvm::SmallVector<const ClassTemplateSpecializationDecl*> all(partial.begin(), partial.end());
    llvm::append_range(all, traits->specializations());
    for (const ClassTemplateSpecializationDecl* specialization : all)
      if (specialization->isExplicitSpecialization() &&
          specialization->getTemplateArgs()[0].getKind() == TemplateArgument::Type)
        families_.insert(familyOf(specialization->getTemplateArgs()[0].getAsType()));
  }
  families_.erase(nullptr);
}

bool TaskTypes::isTask(QualType type) const {
  return families_.contains(familyOf(type)) || hasPromiseType(type->getAsCXXRecordDecl());
}

bool TaskTypes::canOwn(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  if (const auto [at, isNew] = owners_.try_emplace(record, false); !isNew) return at->second;
  bool owns = isTask(QualType(type->getBaseElementTypeUnsafe(), 0));
  if (const auto elements = ownedElements(*record)) {
    owns = owns || llvm::any_of(*elements, [&](QualType element) { return canOwn(element); });
  } else {
    for (const CXXBaseSpecifier& base : record->bases()) owns = owns || canOwn(base.getType());
    for (const FieldDecl* field : record->fields())
      owns =
          owns || canOwn(field->getType()) || (record->hasUserDeclaredDestructor() && isTypedHandle(field->getType()));
  }
  return owners_[record] = owns;
}

bool TaskTypes::shares(QualType type) {
  const auto isPointer = [&](QualType pointer) {
    const CXXRecordDecl* record = pointer->getAsCXXRecordDecl();
    return identifierOf(record) == "shared_ptr" && isStandard(*record) && isTask(templateTypes(record).front());
  };
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return isPointer(type) ||
         (record && record->hasDefinition() && !record->isLambda() &&
          llvm::any_of(record->fields(), [&](const FieldDecl* f) { return isPointer(f->getType()); }));
}

bool TaskTypes::leadsToTasks(QualType type) {
  return anyBehind(type, [&](QualType target) {
    const CXXRecordDecl* record = target->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition()) return false;
    return canOwn(target) || identifierOf(record) == "coroutine_handle" ||
           llvm::any_of(record->fields(), [&](const FieldDecl* field) {
             return record->isLambda() ? leadsToTasks(field->getType()) : passesTasks(field->getType());
           });
  });
}

bool TaskTypes::passesTasks(QualType type) {
  return (!type->isLValueReferenceType() && canOwn(type.getNonReferenceType())) ||
         anyBehind(type, [&](QualType target) { return isTask(target); });
}

}  // namespace corosize
